import type { JsonSchema } from "../../platform/schema.ts";

// The part of node-llama-cpp that we use. It is an add-on, so its own types are not here at build time.

export type ChatItem = { type: "system" | "user"; text: string } | { type: "model"; response: string[] };

export interface Runtime {
  getLlama(options: { build: "never"; skipDownload: true; progressLogs: false; logLevel: "disabled" }): Promise<Llama>;
  resolveChatWrapper(model: LlamaModel, options: { customWrapperSettings: object }): unknown;
  LlamaChat: new (options: { contextSequence: unknown; chatWrapper: unknown }) => Chat;
}

export interface Llama {
  cpuMathCores: number;
  loadModel(options: { modelPath: string; loadSignal: AbortSignal }): Promise<LlamaModel>;
  createGrammarForJsonSchema(schema: JsonSchema): Promise<unknown>;
}

export interface LlamaModel {
  trainContextSize: number;
  tokenizer: unknown;
  createContext(options: {
    contextSize: number;
    threads: number;
  }): Promise<{ contextSize: number; getSequence(): unknown }>;
  dispose(): Promise<void>;
}

export interface Chat {
  chatWrapper: {
    generateContextState(options: { chatHistory: ChatItem[] }): {
      contextText: { tokenize(tokenizer: unknown): unknown[] };
    };
  };
  generateResponse(
    history: ChatItem[],
    options: {
      grammar: unknown;
      signal: AbortSignal;
      maxTokens: number;
      temperature: number;
      seed: number;
      repeatPenalty: false;
      onResponseChunk(chunk: { type?: "segment"; text: string; tokens: unknown[] }): void;
    },
  ): Promise<{ response: string; metadata: { stopReason: string } }>;
}
