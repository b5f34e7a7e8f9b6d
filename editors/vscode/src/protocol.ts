/** The server's own messages and commands. See docs/protocol.md. */

export const STATUS = "carvit/status";
export const FIX_ALL = "carvit.fixAll";
export const REPAIR = "carvit.repair";
export const SHOW_RECEIPT = "carvit.showReceipt";
export const CANCEL = "carvit.cancel";
export const SHOW_DIFF = "carvit.showDiff";
export const APPLY_UNVERIFIED = "carvit.applyUnverified";
export const LIST_MODELS = "carvit.listModels";

export interface Attempt {
  via: string;
  verdict: string;
  guard?: string | null;
  note?: string | null;
}

export interface Verdict {
  uri: string;
  code?: string | null;
  line?: number | null;
  finding?: string | null;
  status: string;
  guard?: string | null;
  note?: string | null;
  via?: string | null;
  attempts: Attempt[];
  diff?: string | null;
  before?: string | null;
  after?: string | null;
  task?: "fix" | "repair";
  receipt?: string | null;
}

export interface Status {
  state: "idle" | "working" | "applied" | "review" | "rejected" | "unchanged" | "cancelled" | "error";
  message: string;
  uri: string | null;
  running: number;
  attempt?: { number: number; limit: number } | null;
  verdict?: Verdict | null;
  model?: { name: string; state: string } | null;
}
