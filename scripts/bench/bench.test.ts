import { expect, test } from "vitest";
import { requestLines, tableRow } from "./report.ts";
import { runAlternately, spreadOf } from "./statistics.ts";

const request = (path, startedAt = 0) => ({ method: "GET", path, startedAt, answeredAt: startedAt + 10 });
const sample = (seconds, requests = 1) => ({ seconds, requests: Array(requests).fill(request("/")) });
const cells = (result) =>
  tableRow({ title: "work", ...result })
    .slice(2, -2)
    .split(" | ");

test("a spread sorts by number, and takes the middle of an even count", () => {
  expect(spreadOf([10, 9, 100])).toEqual({ median: 10, min: 9, max: 100 });
  expect(spreadOf([4, 1, 2, 30]).median).toBe(3);
});

test("contenders alternate, and keep their own results", async () => {
  let turn = 0;
  const next = async () => ++turn;
  expect(await runAlternately(3, [next, next])).toEqual([
    [1, 4, 5],
    [2, 3, 6],
  ]);
});

test("a ratio is judged by its paired median, and a limit by the worst run", () => {
  const ours = [sample(1, 5), sample(2, 21), sample(10, 5)];
  const peer = [sample(4), sample(4), sample(30)];
  const row = cells({ ours, peer, target: { timesFaster: 3, requests: 20 } });
  expect(row[5]).toBe("3.00× faster (2.00–4.00)");
  expect(row.at(-1)).toBe("yes; NO");
  expect(cells({ ours: peer, peer: ours, target: { timesAsLong: 1.25 } }).at(-1)).toBe("NO");
});

test("without a peer no ratio is judged", () => {
  const ours = [{ ...sample(1), megabytes: 301 }];
  expect(cells({ ours, target: { timesFaster: 3, megabytes: 300 } }).at(-1)).toBe("–; NO");
});

test("requests are grouped without their ids and query values", () => {
  const [one, other] = [crypto.randomUUID(), crypto.randomUUID()];
  const requests = [request(`/ports/${one}`, 5), request("/ports?id=a&id=b", 6), request(`/ports/${other}`, 7)];
  expect(requestLines({ seconds: 1, requests })).toEqual([
    "    2 GET /ports/ID: took 10 ms, at 5 7",
    "    1 GET /ports?id: took 10 ms, at 6",
  ]);
});
