import { Failure } from "../platform/failure.ts";
import { shortPath } from "../platform/paths.ts";
import { coerce, validate } from "../platform/schema.ts";
import { oneLine } from "../platform/text.ts";
import { confirm } from "../platform/ui.ts";
import { type Action, type Input, inputJsonSchema, inputSchema, type Need, type Values } from "./action.ts";
import type { Command, Group } from "./command.ts";
import type { Caller, Context, Services } from "./context.ts";
import { type Catalog, flagName, isCommand, PROGRAM } from "./manifest.ts";
import { decide, grantFor, needsPerson } from "./policy.ts";

export function createContext(services: Services, caller: Caller): Context {
  const fields = {
    ...caller,
    get invoke() {
      const ctx = this as Context;
      return async (path: string, input = {}) => {
        const command = await loadCommand(ctx.catalog, path);
        if (command.shape === "call") return perform(ctx, path, command, input);
        throw new Failure("USAGE", `${path} returns no single result.`, `Run \`${PROGRAM} ${path}\` by itself.`);
      };
    },
  };
  return Object.create(services, Object.getOwnPropertyDescriptors(fields));
}

export async function loadCommand({ features, manifest }: Catalog, path: string): Promise<Command> {
  const [first = "", ...rest] = path.split(" ");
  let found: Command | Group | undefined = manifest.some((entry) => entry.path === path)
    ? (await features[first]?.())?.default
    : undefined;
  for (const name of rest) found = found && "commands" in found ? found.commands[name] : undefined;
  if (!found || "commands" in found)
    throw new Failure("USAGE", `Unknown command "${path}".`, `See \`${PROGRAM} help\`.`);
  return found;
}

/** The one path of every command and tool call: validate, apply the policy, get approval, run. */
export async function perform<Result, Ctx extends Context>(
  ctx: Ctx,
  name: string,
  action: Action<Input, Result, Ctx>,
  raw: Record<string, unknown>,
): Promise<Result> {
  const input = readInput(ctx, name, action.input, raw);
  if (ctx.actor.kind === "agent") {
    const needs = (await action.needs?.(input, ctx)) ?? action.effects.map((effect) => ({ effect }));
    await authorize(ctx, name, needs, () => action.preview?.(input) ?? JSON.stringify(input));
  }
  if (action.confirm) await confirm(ctx, action.confirm(input, ctx));
  ctx.signal.throwIfAborted();
  return action.run(input, ctx);
}

function readInput({ catalog }: Context, name: string, params: Input, raw: Record<string, unknown>): Values<Input> {
  return validate(inputSchema(params), coerce(raw, inputJsonSchema(params)), (field, problem) => {
    const command = catalog.manifest.filter(isCommand).find(({ path }) => path === name);
    const param = command?.params.find((one) => one.name === field);
    const spelt = param ? (param.positional ? `<${field}>` : flagName(param)) : field;
    const hint = command
      ? `See \`${PROGRAM} ${name} --help\`.`
      : `Its arguments are ${Object.keys(params).join(", ")}.`;
    return new Failure("USAGE", `${name}: ${spelt} ${problem}.`, hint);
  });
}

async function authorize({ actor, ui, paths }: Context, action: string, needs: readonly Need[], preview: () => string) {
  const verdict = decide(actor, action, needs);
  if (verdict.kind === "allow" || actor.kind === "user") return;
  if (verdict.kind === "deny")
    throw new Failure("DENIED", `${action} was refused: ${verdict.reason}.`, "Do not try to get round this.");

  if (!ui.person) {
    const describe = ({ effect, path, command, opaque }: Need) => {
      if (path)
        return `to ${effect === "read" || effect === "secret" ? "read" : "write"} ${shortPath(path, paths.cwd)}`;
      if (command === undefined) return `for its ${effect} effect`;
      return opaque ? "for shell syntax that cannot be checked" : `to run \`${oneLine(command, 100)}\``;
    };
    const message = `${action} was refused: it needs approval ${verdict.needs.slice(0, 3).map(describe).join(" and ")}, and nobody is here to give it.`;
    const hint = verdict.needs.some(needsPerson)
      ? "Only the user can do this."
      : "The user can allow it with --allowed-tools or --permission-mode.";
    throw new Failure("APPROVAL_NEEDED", message, hint);
  }

  const grants = [...new Set(verdict.needs.map((need) => grantFor(need, paths.project)))];
  const lasting = grants.every((grant) => grant !== undefined) ? grants : [];
  // A link can lead anywhere, so the person is told where a path really ends.
  const places = verdict.needs.flatMap(({ path, aliases }) =>
    path && !aliases?.includes(path) ? [`\n(this is ${path})`] : [],
  );
  const approval = await ui.person.approve({
    action,
    preview: preview() + places.join(""),
    always: lasting.join(" and ") || undefined,
  });
  if (approval.answer === "no") {
    throw new Failure(
      "DECLINED",
      `The user declined this ${action} call.`,
      approval.reason ? `They said: ${approval.reason}` : "Do not try it again.",
    );
  }
  if (approval.answer === "always") actor.grants.push(...lasting);
}
