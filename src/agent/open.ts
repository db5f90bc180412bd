import { randomUUID } from "node:crypto";
import type { Agent } from "../core/actor.ts";
import type { Context } from "../core/context.ts";
import { parseRule, wildcard } from "../core/rules.ts";
import { chooseModel } from "../llm/choose.ts";
import { Failure } from "../platform/failure.ts";
import type { SettingValues } from "../platform/setting-list.ts";
import { merge } from "../platform/settings.ts";
import { didYouMean, printable } from "../platform/text.ts";
import { Conversation } from "./conversation.ts";
import type { OpenOptions } from "./services.ts";
import { SessionLog } from "./sessions/log.ts";
import type { Session } from "./sessions/store.ts";
import { systemPrompt } from "./system-prompt.ts";
import type { Tool } from "./tool.ts";
import { Toolbox } from "./toolbox.ts";

/** Starts or resumes a session, with the model, the permissions and the tools that the settings give it. */
export async function openConversation(
  ctx: Context,
  tools: readonly Tool[],
  options: OpenOptions,
): Promise<Conversation> {
  if (options.interactive) await offerTrust(ctx);
  const session = sessionToResume(ctx, options);
  const layers = ctx.settings.layers(options.flags, ctx.ui.notice);
  if (session) {
    // A session keeps its model unless told otherwise: a local one must not drift to whatever provider has a key.
    const { provider, model, baseUrl } = session;
    layers.splice(
      layers.findIndex(({ source }) => source === "project"),
      0,
      { source: "session", values: { provider, model, baseUrl: baseUrl ?? undefined } },
    );
  }
  const settings = merge(layers);
  const actor = agentFor(ctx, session?.id ?? randomUUID(), settings);
  checkRuleNames(ctx, tools, settings);
  const banned = actor.policies
    .flatMap(({ deny }) => deny.map(parseRule))
    .filter(({ pattern }) => pattern === undefined);
  const toolbox = new Toolbox(tools, (tool) => !banned.some(({ name }) => wildcard(name, tool)));

  const log = new SessionLog(ctx.sessions, actor.id, ctx.paths.project);
  try {
    const entries = session && log.resume();
    const model = await chooseModel(layers, ctx, options.apiKey);
    const prompt = systemPrompt(ctx, settings.permissionMode ?? "default");
    const { interactive, stream } = options;
    return new Conversation({
      ctx,
      actor,
      model,
      toolbox,
      prompt,
      log,
      entries,
      interactive,
      stream,
      maxTurns: settings.maxTurns,
    });
  } catch (error) {
    log.release();
    throw error;
  }
}

function sessionToResume({ sessions, paths, ui }: Context, { session, latest }: OpenOptions): Session | undefined {
  if (session !== undefined) {
    const found = sessions.find(session);
    if (found.project !== paths.project)
      ui.notice(`This session began in ${found.project}; it now works in ${paths.project}.`);
    return found;
  }
  if (!latest) return undefined;
  const [found] = sessions.list({ project: paths.project, status: "parked", limit: 1 });
  if (!found)
    throw new Failure(
      "NOT_FOUND",
      `There is no session to continue in ${paths.project}.`,
      "Leave out --continue to start one.",
    );
  return found;
}

function agentFor(
  { actor, paths }: Context,
  id: string,
  { permissionMode = "default", allowedTools = [], disallowedTools = [] }: SettingValues,
): Agent {
  const own = { mode: permissionMode, project: paths.project, allow: allowedTools, deny: disallowedTools };
  return { kind: "agent", id, policies: [...(actor.kind === "agent" ? actor.policies : []), own], grants: [] };
}

/** A misspelt refusal would protect nothing, in silence. */
function checkRuleNames(
  { catalog, ui }: Context,
  tools: readonly Tool[],
  { allowedTools = [], disallowedTools = [] }: SettingValues,
): void {
  const toolNames = tools.map(({ name }) => name);
  const known = [...toolNames, ...catalog.manifest.map(({ path }) => path)];
  for (const rule of [...allowedTools, ...disallowedTools]) {
    const { name } = parseRule(rule);
    if (known.some((one) => wildcard(name, one))) continue;
    ui.notice(
      `The rule ${rule} names no tool or command. ${didYouMean(name, known) ?? `The tools are ${toolNames.join(", ")}.`}`,
    );
  }
}

async function offerTrust({ settings, trust, ui, actor }: Context): Promise<void> {
  const file = settings.untrusted();
  if (!file || !ui.person || actor.kind !== "user") return;
  const question = `${file.path} can choose where your prompts go and what runs without asking:\n\n${printable(file.text).trim()}\n\nTrust it?`;
  if (await ui.person.confirm(question)) trust.grant(file.path, file.text);
}
