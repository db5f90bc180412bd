import { Failure } from "../../platform/failure.ts";
import { printable } from "../../platform/text.ts";
import type { Approval, ApprovalRequest, Person } from "../../platform/ui.ts";
import type { Display } from "./display.ts";
import type { Keyboard } from "./keyboard.ts";

const YES = /^(y|yes|是|好)$/i;
const ALWAYS = /^(a|always|总是)$/i;
const NO = /^(n|no|否|不)?$/i;
const PREVIEW_LINES = 60;

/** The user at the terminal. */
export class TerminalPerson implements Person {
  /** The conversation's keyboard, while there is one. Otherwise each question opens its own. */
  keyboard: Keyboard | undefined;
  readonly #display: Display;

  constructor(display: Display) {
    this.#display = display;
  }

  async approve({ action, preview, always }: ApprovalRequest): Promise<Approval> {
    const { bold, dim, green, red } = this.#display.errorStyle;
    const lines = printable(preview).split("\n");
    // Only the body of a change is cut: a command is always shown whole.
    const isChange = lines.slice(1).every((line) => /^[-+(]/.test(line)) && action !== "run_shell";
    const shown = isChange ? lines.slice(0, PREVIEW_LINES) : lines;
    const paint = (line: string) =>
      isChange && line.startsWith("+") ? green(line) : isChange && line.startsWith("-") ? red(line) : line;
    const more = lines.length > shown.length ? [dim(`… and ${lines.length - shown.length} more lines`)] : [];
    const choices = dim(
      `y: yes   ${always ? `a: always allow ${printable(always)}   ` : ""}n: no   or say what to do instead`,
    );
    this.#display.progress();
    this.#display.aside([...shown.map(paint), ...more, choices].map((line) => `  ${line}`).join("\n"));

    const answer = await this.#ask(`  ${bold(`Allow ${action}?`)} `);
    this.#display.progress("Running");
    if (YES.test(answer)) return { answer: "once" };
    if (ALWAYS.test(answer)) return { answer: always ? "always" : "once" };
    return { answer: "no", reason: NO.test(answer) ? undefined : answer };
  }

  async confirm(question: string): Promise<boolean> {
    const lines = printable(question).split("\n");
    const last = lines.pop();
    if (lines.length) this.#display.aside(lines.join("\n"));
    return YES.test(await this.#ask(`${last} [y/N] `));
  }

  secret(question: string): Promise<string> {
    return this.#ask(`${question} `, true);
  }

  async #ask(prompt: string, hidden = false): Promise<string> {
    this.#display.progress();
    this.#display.endLine();
    const keyboard = this.keyboard ?? new (await import("./keyboard.ts")).Keyboard();
    const typed = await keyboard.answer(prompt, { hidden });
    if (keyboard !== this.keyboard) keyboard.close();
    if (typeof typed !== "string") throw new Failure("INTERRUPTED", "Interrupted.");
    return typed.trim();
  }
}
