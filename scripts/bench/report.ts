import { ID } from "../rig/faults.ts";
import type { ProxiedRequest } from "../rig/proxy.ts";
import { pairedRatios, spreadOf } from "./statistics.ts";

export interface Sample {
  seconds: number;
  /** With times in milliseconds since the launch. */
  requests: Omit<ProxiedRequest, "fault">[];
  megabytes?: number;
}

/** Ratios are judged by their median, and limits by the worst run. */
export interface Target {
  timesFaster?: number;
  timesAsLong?: number;
  /** How many times as many requests the peer must send. */
  timesFewer?: number;
  requests?: number;
  megabytes?: number;
}

/** For a row of ten times the size. */
export const TEN_TIMES: Target = { timesAsLong: 12, megabytes: 300 };

export interface Result {
  title: string;
  target: Target;
  ours: Sample[];
  peer?: Sample[];
  floor?: Sample[];
  /** What the ratio is taken against, in place of the peer. */
  baseline?: Sample[];
}

const COLUMNS = ["Work", "Runs", "Ours, s", "Peer, s", "Floor, s", "Ratio", "Requests", "Peer's", "Target", "Met"];
const NONE = "–";

const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
const seconds = (samples: Sample[] = []): number[] => samples.map((sample) => sample.seconds);
const counts = (samples: Sample[] = []): number[] => samples.map(({ requests }) => requests.length);

export const HEADER = `${line(COLUMNS)}\n${line(COLUMNS.map(() => "---"))}`;

function figure(values: number[], digits: number, unit = ""): string {
  if (values.length === 0) return NONE;
  const { median, min, max } = spreadOf(values);
  return median.toFixed(digits) + unit + (min === max ? "" : ` (${min.toFixed(digits)}–${max.toFixed(digits)})`);
}

export function tableRow({ title, target, ours, peer, floor, baseline = peer }: Result): string {
  const faster = baseline ? pairedRatios(seconds(baseline), seconds(ours)) : [];
  const asLong = faster.map((ratio) => 1 / ratio);
  const peak = Math.max(...ours.map(({ megabytes = 0 }) => megabytes));
  const checks: [limit: number | undefined, wording: string, holds: (limit: number) => boolean | undefined][] = [
    [target.timesFaster, "#× faster", (limit) => baseline && spreadOf(faster).median >= limit],
    [target.timesAsLong, "at most #× as long", (limit) => baseline && spreadOf(asLong).median <= limit],
    [target.requests, "at most # requests", (limit) => Math.max(...counts(ours)) <= limit],
    [
      target.timesFewer,
      "#× fewer requests",
      (limit) => peer && Math.max(...counts(ours)) * limit <= Math.min(...counts(peer)),
    ],
    [peak ? target.megabytes : undefined, "under # MB", (limit) => peak < limit],
  ];
  const judged = checks.flatMap(([limit, wording, holds]) =>
    limit === undefined ? [] : { wording: wording.replace("#", String(limit)), met: holds(limit) },
  );
  return line([
    title,
    String(ours.length),
    figure(seconds(ours), 2) + (peak ? `; ${Math.ceil(peak)} MB` : ""),
    figure(seconds(peer), 2),
    figure(seconds(floor), 2),
    target.timesAsLong ? figure(asLong, 2, "× as long") : figure(faster, 2, "× faster"),
    figure(counts(ours), 0),
    figure(counts(peer), 0),
    judged.map(({ wording }) => wording).join("; ") || NONE,
    judged.map(({ met }) => (met === undefined ? NONE : met ? "yes" : "NO")).join("; ") || NONE,
  ]);
}

const OFFSETS_SHOWN = 12;

function shapeOf(method: string, address: string): string {
  const [path = "", query] = address.split("?");
  const names = [...new Set(new URLSearchParams(query).keys())].join("&");
  return `${method} ${path.replace(ID, "ID")}${names && `?${names}`}`;
}

/** A line for each method and path shape, in order of first use. */
export function requestLines({ requests }: Sample): string[] {
  const groups = new Map<string, Sample["requests"]>();
  for (const request of requests) {
    const shape = shapeOf(request.method, request.path);
    const group = groups.get(shape) ?? [];
    group.push(request);
    groups.set(shape, group);
  }
  return [...groups].map(([shape, group]) => {
    const starts = group.map(({ startedAt }) => startedAt.toFixed(0));
    if (starts.length > OFFSETS_SHOWN) starts.splice(OFFSETS_SHOWN - 1, starts.length - OFFSETS_SHOWN, "…");
    const took = group.flatMap(({ startedAt, answeredAt }) => (answeredAt ? answeredAt - startedAt : []));
    return `${String(group.length).padStart(5)} ${shape}: took ${figure(took, 0, " ms")}, at ${starts.join(" ")}`;
  });
}
