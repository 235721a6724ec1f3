// What the extension and its panel say to each other. The page numbers its connections and its questions.

import type { Changes } from "../../js/src/index.js";
import type { Attachment, Choice, Question } from "../../js/src/protocol.js";
import type { ChoicesState } from "../../web/src/page.js";

export type Command =
  | { type: "search"; query: string }
  | { type: "compose"; text: string; attachments: Attachment[]; send: boolean }
  | { type: "choose"; sessionId: string; changes: Changes }
  | { type: "newChat" }
  | { type: "showSettings" };

export type ToPage =
  | Command
  | { type: "mount"; sessionId: string; layout?: string }
  | { type: "connect" }
  | { type: "received"; connection: number; message: unknown }
  | { type: "closed"; connection: number; error: { message: string; fix?: string } }
  | { type: "answer"; id: number; choice?: Choice };

export type FromPage =
  | { type: "loaded" }
  | { type: "session"; sessionId: string }
  | { type: "choices"; sessionId: string; state: ChoicesState }
  | { type: "layout"; layout: string }
  | { type: "link"; url: string; quote?: string }
  | { type: "insert"; code: string }
  | { type: "export"; text: string }
  | { type: "send"; connection: number; message: { method?: string } }
  | { type: "close"; connection: number }
  | { type: "ask"; id: number; question: Question }
  | { type: "withdraw"; id: number };
