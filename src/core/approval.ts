import { Failure } from "../platform/failure.ts";
import { shortPath } from "../platform/paths.ts";
import { oneLine } from "../platform/text.ts";
import type { Need, Preview } from "./action.ts";
import type { Agent } from "./actor.ts";
import type { Context } from "./context.ts";
import { decide, grantFor, needsPerson } from "./policy.ts";

function unattended(action: string, needs: readonly Need[], cwd: string, { policies }: Agent): Failure {
  const describe = ({ effect, path, command, opaque }: Need) => {
    if (path) return `to ${effect === "read" || effect === "secret" ? "read" : "write"} ${shortPath(path, cwd)}`;
    if (command === undefined) return `for its ${effect} effect`;
    return opaque ? "for shell syntax that cannot be checked" : `to run \`${oneLine(command, 100)}\``;
  };
  const wanted = needs.slice(0, 3).map(describe).join(" and ");
  const allowed = oneLine(policies.at(-1)?.allow.join(", ") ?? "", 500);
  const hint = needs.some(needsPerson)
    ? "Only the user can do this."
    : `Go on without it${allowed ? `; what is allowed is ${allowed}` : ", or tell the user what you need"}.`;
  return new Failure(
    "APPROVAL_NEEDED",
    `${action} was refused: it needs approval ${wanted}, and nobody is here to give it.`,
    hint,
  );
}

/** Returns if the policy, or else a person, permits a call. Otherwise it throws the reason, in words for the model. */
export async function authorize(
  { actor, ui, paths }: Context,
  action: string,
  needs: readonly Need[],
  preview: () => Preview,
) {
  const verdict = decide(actor, action, needs);
  if (verdict.kind === "allow" || actor.kind === "user") return;
  if (verdict.kind === "deny")
    throw new Failure("DENIED", `${action} was refused: ${verdict.reason}.`, "Do not try to get round this.");
  if (!ui.person) throw unattended(action, verdict.needs, paths.cwd, actor);

  const grants = [...new Set(verdict.needs.map((need) => grantFor(need, paths.project)))];
  const lasting = grants.every((grant) => grant !== undefined) ? grants : [];
  // A link can lead anywhere, so the person is told where a path really ends.
  const linked = new Set(
    verdict.needs.flatMap(({ path, aliases }) =>
      path && !aliases?.includes(path) ? [`\n(this leads to ${path})`] : [],
    ),
  );
  const { subject, change } = preview();
  const always = lasting.join(" and ") || undefined;
  const approval = await ui.person.approve({ action, subject: subject + [...linked].join(""), change, always });
  if (approval.answer === "always") actor.grants.push(...lasting);
  if (approval.answer !== "no") return;
  const hint = approval.reason ? `They said: ${approval.reason}` : "Do not try it again.";
  throw new Failure("DECLINED", `The user declined this ${action} call.`, hint);
}
