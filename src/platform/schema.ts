import * as z from "zod/mini";
import { isRecord, oneLine, parseJson } from "./text.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export const positiveInt = z.int().check(z.minimum(1));
export const filledText = z.string().check(z.trim(), z.minLength(1));
export const httpUrl = z
  .string()
  .check(z.refine((text) => /^https?:\/\//i.test(text) && URL.canParse(text), "must be an http:// or https:// URL"));

export function toJsonSchema(schema: z.ZodMiniType): JsonSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    // Zod bounds every integer by the largest safe one, which costs tokens and tells a reader nothing.
    override: ({ jsonSchema }) => void (jsonSchema.maximum === Number.MAX_SAFE_INTEGER && delete jsonSchema.maximum),
  });
  return rest;
}

/** Splits at commas (Chinese ones too) that are outside parentheses: `a(x, y),b` has two items. */
export function splitList(text: string): string[] {
  const items = [""];
  let depth = 0;
  for (const char of text) {
    if (char === "(") depth++;
    if (char === ")" && depth) depth--;
    if (!depth && ",，、".includes(char)) items.push("");
    else items[items.length - 1] += char;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

/** `base_url`, `base-url` and `baseURL` are one name. */
export const looseName = (name: string) => name.replace(/[-_ ]/g, "").toLowerCase();

/**
 * Reads a value as the type that the schema asks for. Command lines, the environment, hand-written settings and small
 * models all send text for numbers, lists and switches. What cannot be read is left for validation to refuse.
 */
export function coerce(value: unknown, schema: JsonSchema): unknown {
  if (isRecord(value) && schema.properties) {
    const names = Object.keys(schema.properties);
    const fields = Object.entries(value).flatMap(([given, field]) => {
      const name = names.find((known) => looseName(known) === looseName(given)) ?? given;
      return field == null ? [] : [[name, coerce(field, Object(schema.properties?.[name]))]];
    });
    return Object.fromEntries(fields);
  }
  if (Array.isArray(value)) return value.map((item) => coerce(item, Object(schema.items)));
  if (typeof value === "number" && schema.type === "string") return String(value);
  if (typeof value !== "string") return value;
  if (schema.enum) return schema.enum.find((choice) => looseName(String(choice)) === looseName(value)) ?? value;
  switch (schema.type) {
    case "integer":
    case "number":
      return /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
    case "boolean":
      return /^(true|yes|on|false|no|off)$/i.test(value) ? /^(true|yes|on)$/i.test(value) : value;
    case "array": {
      const list = parseJson(value);
      return coerce(Array.isArray(list) ? list : splitList(value), schema);
    }
    case "object": {
      const record = parseJson(value);
      return isRecord(record) ? coerce(record, schema) : value;
    }
    default:
      return value;
  }
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  int: "a whole number",
  array: "a list",
  object: "an object",
};

function describe(issue: z.core.$ZodRawIssue): string | undefined {
  const given = `not ${oneLine(JSON.stringify(issue.input) ?? "", 60)}`;
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined
        ? "is missing"
        : `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}, ${given}`;
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}, ${given}`;
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}, ${given}` : "must not be empty";
    case "too_big":
      if (issue.origin === "number") return `must be at most ${issue.maximum}, ${given}`;
      return `must have at most ${issue.maximum} ${issue.origin === "string" ? "characters" : "items"}`;
    default:
      return undefined;
  }
}

/** Checks a value. On a mismatch `fail` is told which field is wrong and how, such as "must be at least 1, not 0". */
export function validate<S extends z.ZodMiniType>(
  schema: S,
  value: unknown,
  fail: (field: string, problem: string) => Error,
): z.output<S> {
  const result = z.safeParse(schema, value, { error: describe });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw fail(String(issue?.path[0] ?? ""), issue?.message ?? "is not valid");
}
