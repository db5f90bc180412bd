import { expect, test } from "vitest";
import { Container } from "./container.ts";

test("a singleton is made once and only when used; a transient is made each time", () => {
  let made = 0;
  const container = new Container()
    .register("one", () => ++made)
    .register("many", () => ++made, { lifetime: "transient" })
    .start();
  expect(made).toBe(0);
  const { services } = container;
  expect([services.one, services.one, services.many, services.many]).toEqual([1, 1, 2, 3]);
});

test("start makes the services that are not lazy", () => {
  const made = [];
  new Container()
    .register("lazy", () => made.push("lazy"))
    .register("eager", () => made.push("eager"), { lazy: false })
    .start();
  expect(made).toEqual(["eager"]);
});

test("a cycle is named, and leaves the container usable", () => {
  const container = new Container()
    .register("top", ({ hen }) => hen)
    .register("hen", ({ egg }) => egg)
    .register("egg", ({ hen }) => hen)
    .register("other", () => "fine");
  expect(() => container.get("top")).toThrow("other: hen → egg → hen.");
  expect(container.get("other")).toBe("fine");
  expect(() => container.get("absent")).toThrow("no service absent");
  expect(() => container.register("other", () => 1)).toThrow("twice");
});

test("tags gather services in the order of registration", () => {
  const container = new Container()
    .register("a", () => 1, { tags: ["odd"] })
    .register("b", () => 2)
    .register("c", () => 3, { tags: ["odd", "big"] });
  expect(container.tagged("odd")).toEqual([1, 3]);
});

test("dispose goes from users to what they use, skips the unused and outlasts a failure", async () => {
  const closed = [];
  const dispose = (name) => {
    closed.push(name);
    if (name === "store") throw new Error("stuck");
  };
  const container = new Container()
    .register("store", ({ db }) => db && "store", { dispose })
    .register("db", () => "db", { dispose })
    .register("unused", () => "unused", { dispose });
  container.get("store");
  await expect(container.dispose()).rejects.toThrow("stuck");
  expect(closed).toEqual(["store", "db"]);
});
