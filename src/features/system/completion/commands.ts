import * as z from "zod/mini";
import { arg } from "../../../core/action.ts";
import { defineCommand } from "../../../core/command.ts";

// Each script asks the program itself, so it never goes stale. With no suggestion, the shell offers file names.
const SCRIPTS = {
  bash: `_chainlesschain() {
  local IFS=$'\\n'
  COMPREPLY=($("$1" __complete "\${COMP_WORDS[@]:1:COMP_CWORD}"))
}
complete -o default -F _chainlesschain chainlesschain clc`,
  zsh: `_chainlesschain() {
  local -a found
  found=(\${(f)"$("\${words[1]}" __complete "\${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _chainlesschain chainlesschain clc`,
  fish: `function __chainlesschain
  set -l words (commandline -opc)
  set -l current (commandline -ct)
  $words[1] __complete $words[2..] "$current"
end
for name in chainlesschain clc
  complete -c $name -f -n 'count (__chainlesschain) >/dev/null' -a '(__chainlesschain)'
end`,
};

export default defineCommand({
  summary: "Print a script that completes commands and flags in your shell",
  input: { shell: arg(z.enum(["bash", "zsh", "fish"]), "Your shell") },
  effects: ["read"],
  examples: [
    "completion bash >> ~/.bashrc",
    "completion zsh >> ~/.zshrc",
    "completion fish > ~/.config/fish/conf.d/chainlesschain.fish",
  ],
  run: ({ shell }) => ({ id: shell, script: SCRIPTS[shell] }),
  view: ({ script }) => script,
});
