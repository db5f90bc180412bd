import colors from "picocolors";
import { fit, type Screen } from "../../core/views.ts";
import { byteSize, printable } from "../../platform/text.ts";

const { stdout, stderr, env } = process;
const isFancy = (stream: NodeJS.WriteStream) => stream.isTTY === true && env.TERM !== "dumb";
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const BAR_CELLS = 16;

/** All output passes through here, so that results, notices and the progress line never run into each other. */
export class Display {
  readonly style = colors.createColors(isFancy(stdout) && !env.NO_COLOR);
  readonly errorStyle = colors.createColors(isFancy(stderr) && !env.NO_COLOR);
  #isMidLine = false;
  #status: { label: string; since: number; done?: number; total?: number } | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isStatusDrawn = false;
  #lastLogged = "";

  get screen(): Screen {
    return { columns: stdout.columns || Infinity, rows: stdout.isTTY ? 200 : Infinity, dim: this.style.dim };
  }

  write(text: string): void {
    this.progress();
    stdout.write(text);
    if (text) this.#isMidLine = !text.endsWith("\n");
  }

  endLine(): void {
    if (this.#isMidLine) this.write("\n");
  }

  line(text: string): void {
    this.endLine();
    this.write(`${text}\n`);
  }

  /** A line on stderr. */
  aside(text: string): void {
    const status = this.#status;
    this.endLine();
    this.#erase();
    stderr.write(`${text}\n`);
    if (status) this.progress(status.label, status.done, status.total);
  }

  notice(message: string): void {
    this.aside(this.errorStyle.yellow(printable(message)));
  }

  /** One line that is redrawn on a terminal. A log gets only measured work, at each tenth. */
  progress(label?: string, done?: number, total?: number): void {
    if (label === undefined) {
      clearInterval(this.#timer);
      [this.#status, this.#timer] = [undefined, undefined];
      this.#erase();
    } else if (isFancy(stderr)) {
      this.#status = { label, done, total, since: this.#status?.since ?? Date.now() };
      this.#timer ??= setInterval(() => this.#draw(), 120).unref();
    } else if (total) {
      const entry = `${label}: ${Math.floor(((done ?? 0) / total) * 10) * 10}% of ${byteSize(total)}`;
      if (entry !== this.#lastLogged) stderr.write(`${entry}\n`);
      this.#lastLogged = entry;
    }
  }

  #draw(): void {
    if (!this.#status || this.#isMidLine) return;
    const { label, since, done = 0, total } = this.#status;
    const elapsed = Date.now() - since;
    const filled = total ? Math.min(BAR_CELLS, Math.round((done / total) * BAR_CELLS)) : 0;
    const text = total
      ? `${"█".repeat(filled)}${"░".repeat(BAR_CELLS - filled)} ${byteSize(done)} of ${byteSize(total)}  ${label}`
      : `${SPINNER[Math.floor(elapsed / 120) % SPINNER.length]} ${label} (${Math.floor(elapsed / 1000)} s)`;
    stderr.write(`\r${this.errorStyle.dim(fit(printable(text), (stderr.columns || 80) - 1))}\x1b[K`);
    this.#isStatusDrawn = true;
  }

  #erase(): void {
    if (this.#isStatusDrawn) stderr.write("\r\x1b[K");
    this.#isStatusDrawn = false;
  }
}
