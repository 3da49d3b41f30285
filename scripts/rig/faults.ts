import { createHash } from "node:crypto";

/** The request reaches the cloud only when the fault is a lost reply. The client then sees a reset, or a gateway's 503 or 504. */
export type Fault = "429" | "503" | "reset" | "lost, reset" | "lost, 503" | "lost, 504";

export type ChooseFault = (method: string, path: string) => Fault | undefined;

export const ID = /[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}/g;
const KINDS: Fault[] = ["429", "503", "reset", "lost, reset", "lost, 503", "lost, 504"];

/**
 * Fails one request in `oneIn`. Each kind of call has its own sequence, so a seed fails the same calls (the third
 * POST of a port, say) however they interleave with the others.
 */
export function seededFaults(seed: number, oneIn: number): ChooseFault {
  const seen = new Map<string, number>();
  return (method, path) => {
    const call = `${method} ${path.replace(/\?.*/, "").replace(ID, "ID")}`;
    const turn = (seen.get(call) ?? 0) + 1;
    seen.set(call, turn);
    const dice = createHash("sha256").update(`${seed} ${call} ${turn}`).digest();
    return dice.readUInt32BE(0) % oneIn === 0 ? KINDS[dice.readUInt8(4) % KINDS.length] : undefined;
  };
}
