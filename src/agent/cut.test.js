import fc from "fast-check";
import { expect, test } from "vitest";
import { holds } from "../../test/support/property.js";
import { fitRequests, selectKept } from "./cut.ts";
import { History } from "./history.ts";
import { estimateTokens } from "./tokens.ts";

const user = (content) => ({ role: "user", content });
const reply = (content, calls = []) => ({ role: "assistant", content, calls });

test("no budget parts a call from its result, or drops the last message", () => {
  const step = fc.tuple(fc.integer({ min: -1, max: 3 }), fc.nat(900));
  holds(
    fc.property(fc.array(step, { minLength: 1, maxLength: 20 }), fc.nat(2000), (steps, budget) => {
      const messages = steps.flatMap(([results, size], at) => {
        const calls = Array.from({ length: results }, (_, n) => ({ id: `${at}.${n}` }));
        return results < 0
          ? [user("u".repeat(size))]
          : [reply("a", calls), ...calls.map(({ id }) => ({ role: "tool", callId: id, content: "t".repeat(size) }))];
      });
      const chosen = selectKept(messages, budget);
      const kept = messages.filter((message) => chosen.has(message));
      expect(kept.at(-1)).toBe(messages.at(-1));
      expect(kept.flatMap(({ callId }) => callId ?? [])).toEqual(
        kept.flatMap(({ calls = [] }) => calls.map(({ id }) => id)),
      );
    }),
  );
});

test.for([
  ["the invoice parser", "the colour of buttons", "back to the invoice parser"],
  ["修改发票解析", "按钮的颜色", "继续发票解析"],
])("an older turn on the same subject outranks a newer one: %s", ([related, other, current]) => {
  const messages = [user(related), reply("x".repeat(400)), user(other), reply("y".repeat(400)), user(current)];
  const kept = selectKept(messages, 200);
  expect(messages.map((message) => kept.has(message))).toEqual([true, true, false, false, true]);
});

test("a pasted log gives way before an instruction does", () => {
  const fitted = fitRequests(["Use tabs.", "log ".repeat(9000), "Leave vendor/ alone."], 500);
  expect([fitted[0], fitted[2]]).toEqual(["Use tabs.", "Leave vendor/ alone."]);
  expect(estimateTokens(fitted.join(""))).toBeLessThan(500);
});

test("Chinese is not undercounted, and reported usage corrects the estimate", () => {
  expect(estimateTokens("汉".repeat(100))).toBe(100);
  const history = new History([], [], () => {});
  history.add({ type: "message", message: user("a".repeat(4000)) });
  history.add({ type: "message", message: reply(""), usage: { inputTokens: 2016, outputTokens: 0 } });
  history.add({ type: "message", message: user("a".repeat(4000)) });
  expect(history.tokens).toBeCloseTo(4050, -2);
});
