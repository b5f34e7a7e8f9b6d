/** What the server has reported since this window opened. */

import type { Status, Verdict } from "./protocol";

const MOST_KEPT = 50;

export interface Entry {
  verdict: Verdict;
  outcome: string;
  message: string;
}

export class History {
  /** Newest first. */
  readonly recent: Entry[] = [];
  readonly counts = new Map(["accepted", "review", "rejected"].map((outcome) => [outcome, 0]));
  /** The latest of each document, in Markdown, with the newest last. */
  readonly receipts = new Map<string, string>();

  record(status: Status): void {
    const { verdict, message } = status;
    if (!verdict) return;
    const outcome = outcomeOf(status);
    const count = this.counts.get(outcome);
    if (count !== undefined) this.counts.set(outcome, count + 1);
    this.recent.unshift({ verdict, outcome, message });
    this.recent.splice(MOST_KEPT);
    if (verdict.receipt) {
      this.receipts.delete(verdict.uri);
      this.receipts.set(verdict.uri, verdict.receipt);
    }
  }
}

/** An unverified fix that the user applied was never accepted, and an accepted one may have failed to land. */
export function outcomeOf({ state, verdict }: Status): string {
  return state === "applied" && verdict?.status === "accepted" ? "accepted" : state;
}

export function icon(outcome: string): string {
  const icons: Record<string, string> = {
    accepted: "check",
    applied: "check",
    review: "eye",
    rejected: "circle-slash",
    error: "error",
  };
  return `$(${icons[outcome] ?? "shield"})`;
}
