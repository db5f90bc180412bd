import fc from "fast-check";

/** Seeded, so that a failure repeats. */
export const holds = (property, numRuns = 300) => fc.assert(property, { seed: 20261225, numRuns });

export const textOf = (...units) =>
  fc.array(fc.constantFrom(...units), { maxLength: 30 }).map((parts) => parts.join(""));
