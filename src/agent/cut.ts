import type { Message } from "../llm/messages.ts";
import { clip, start } from "../platform/text.ts";
import { estimateTokens, tokensOf } from "./tokens.ts";

// What a compaction keeps. All budgets are in estimated tokens.

const STUB_LENGTH = 200;

function splitBefore(messages: readonly Message[], begins: (message: Message) => boolean): Message[][] {
  const groups: Message[][] = [];
  for (const message of messages) {
    if (begins(message) || !groups.length) groups.push([]);
    groups.at(-1)?.push(message);
  }
  return groups;
}

/** A step is a user's message, or a reply with the results of its calls. It is never divided. */
const stepsOf = (messages: readonly Message[]) => splitBefore(messages, ({ role }) => role !== "tool");

/** The newest steps that fit, and always the last. */
function newest(messages: readonly Message[], budget: number): Message[] {
  const kept: Message[][] = [];
  let left = budget;
  for (const step of stepsOf(messages).reverse()) {
    left -= tokensOf(step);
    if (left < 0 && kept.length) break;
    kept.push(step);
  }
  return kept.reverse().flat();
}

export function clipToTokens(text: string, tokens: number): string {
  return clip(text, Math.floor((text.length * Math.max(tokens, 100)) / Math.max(estimateTokens(text), 1)));
}

/** Leaves only the opening of each tool result, except in the newest steps. */
export function pruneOldOutput(messages: readonly Message[], recentBudget: number): Message[] {
  const recentFrom = messages.length - newest(messages, recentBudget).length;
  return messages.map((message, at) =>
    message.role === "tool" && at < recentFrom && message.content.length > 2 * STUB_LENGTH
      ? {
          ...message,
          content: `${start(message.content, STUB_LENGTH)}\n[The rest of this old result was removed to save space.]`,
        }
      : message,
  );
}

/** Shares a budget among the tool results, for when the last step alone is too large. */
export function squeezeOutput(messages: readonly Message[], budget: number): Message[] {
  if (tokensOf(messages) <= budget) return [...messages];
  const share = budget / messages.filter(({ role }) => role === "tool").length;
  return messages.map((message) =>
    message.role === "tool" ? { ...message, content: clipToTokens(message.content, share) } : message,
  );
}

/** Words, and pairs of Chinese characters. */
const termsOf = (text: string) =>
  new Set(
    [...text.toLowerCase().matchAll(/[a-z\d_]{4,}|\p{sc=Han}(?=(\p{sc=Han}))/gu)].map(([one, two = ""]) => one + two),
  );

/**
 * Picks the messages that stay as they are: the end of the current turn, and then the earlier turns, each whole, that
 * score best for being recent, having used tools and sharing words with the current request.
 */
export function selectKept(messages: readonly Message[], budget: number): Set<Message> {
  const turns = splitBefore(messages, ({ role }) => role === "user");
  const current = turns.pop() ?? [];
  const kept = new Set(newest(current, budget));
  if (kept.size < current.length) return kept;

  const wanted = termsOf(current[0]?.content ?? "");
  const scored = turns.map((turn, at) => {
    const terms = termsOf(turn.map(({ role, content }) => (role === "tool" ? "" : content)).join(" "));
    const related = [...wanted].filter((term) => terms.has(term)).length / (wanted.size || 1);
    return { turn, score: (at + 1) / turns.length + related + (turn.some(({ role }) => role === "tool") ? 0.2 : 0) };
  });
  let left = budget - tokensOf(current);
  for (const { turn } of scored.sort((a, b) => b.score - a.score)) {
    const size = tokensOf(turn);
    if (size > left || turn[0]?.role !== "user") continue;
    left -= size;
    for (const message of turn) kept.add(message);
  }
  return kept;
}

/**
 * The user's words are kept as written while they fit. Past that, the longest lose their middles, since they are pasted
 * logs and files more often than instructions; and only then do the oldest after the first go.
 */
export function fitRequests(requests: readonly string[], budget: number): string[] {
  const unique = [...new Set(requests.toReversed())].reverse();
  const size = (texts: readonly string[]) => texts.reduce((sum, text) => sum + estimateTokens(text) + 8, 0);
  let fitted = unique;
  for (let each = budget; size(fitted) > budget && each >= 100; each /= 2)
    fitted = unique.map((text) => clipToTokens(text, each));
  let excess = size(fitted) - budget;
  return fitted.filter((text, at) => {
    if (at === 0 || excess <= 0) return true;
    excess -= size([text]);
    return false;
  });
}
