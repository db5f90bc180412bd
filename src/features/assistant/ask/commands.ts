import * as z from "zod/mini";
import { MODEL_FLAGS } from "../../../agent/flags.ts";
import { arg } from "../../../core/action.ts";
import { defineCommand } from "../../../core/command.ts";
import { Failure } from "../../../platform/failure.ts";

export default defineCommand({
  summary: "Ask a model one question, with no tools and no session",
  pack: "cli-ai-query-pack",
  input: {
    question: arg(z._default(z.array(z.string()), []), "The question; piped input is added to it"),
    ...MODEL_FLAGS,
  },
  effects: ["network"],
  examples: ['ask "What does git rebase --onto do?"', 'ask "用一句话解释闭包" --provider ollama --model qwen2.5:7b'],
  async run({ question, apiKey, stream, ...flags }, ctx) {
    const { ui, signal, credentials } = ctx;
    const content = [question.join(" "), await ui.piped?.()].filter(Boolean).join("\n\n");
    if (!content.trim()) throw new Failure("USAGE", "There is no question.", "Give one in quotes, or pipe it in.");
    const model = await ctx.agent.model(ctx, { flags, apiKey });
    try {
      ui.progress("Thinking");
      const events = model.respond({
        system: "",
        messages: [{ role: "user", content: credentials.mask(content) }],
        tools: [],
        signal,
        stream,
      });
      let step = await events.next();
      for (; !step.done; step = await events.next()) {
        if (step.value.type === "text") ui.draft?.(step.value.text);
        if (step.value.type === "retry") ui.notice(step.value.message);
      }
      const { message, usage = null, cutOff } = step.value;
      if (cutOff) ui.notice("The model's output limit cut this answer short.");
      return { answer: message.content, provider: model.choice.provider, model: model.choice.model, usage };
    } finally {
      ui.progress();
      await model.close();
    }
  },
  view: ({ answer }) => answer.trim(),
});
