import { expect, onTestFinished, test, vi } from "vitest";
import { Store } from "./store.ts";

function setUp() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const store = new Store(100);
  const servers = store.table<{ id: string; status: string }, "status">("servers", { status: (row) => [row.status] });
  const build = (id) => {
    servers.insert({ id, status: "BUILD" });
    store.later(() => servers.update(id, { status: "ACTIVE" }));
  };
  const having = (status) => store.transaction(() => servers.by("status", status).map(({ id }) => id));
  return { store, servers, build, having };
}

test("a transitional status lasts for the transition time", () => {
  const { store, build, having } = setUp();
  store.transaction(() => build("a"));
  vi.advanceTimersByTime(99);
  expect(having("BUILD")).toEqual(["a"]);
  vi.advanceTimersByTime(1);
  expect([having("BUILD"), having("ACTIVE")]).toEqual([[], ["a"]]);
});

test("a failed request leaves no row, index entry or scheduled step", () => {
  const { store, servers, build, having } = setUp();
  servers.insert({ id: "old", status: "ERROR" });
  const failing = () => {
    servers.delete("old");
    build("a");
    throw new Error("refused");
  };
  expect(() => store.transaction(failing)).toThrow("refused");
  vi.advanceTimersByTime(100);
  expect([having("ERROR"), having("BUILD"), having("ACTIVE")]).toEqual([["old"], [], []]);
});

test("the steps of one slow request fall due together", () => {
  const { store } = setUp();
  const done: string[] = [];
  store.transaction(() => {
    store.later(() => done.push("load balancer"));
    vi.advanceTimersByTime(20);
    store.later(() => done.push("member"));
  });
  vi.advanceTimersByTime(80);
  expect(store.transaction(() => done)).toEqual(["load balancer", "member"]);
});

test("a snapshot brings back rows, indexes and bookkeeping, and drops later steps", () => {
  const store = new Store(0);
  const ports = store.table<{ id: string; net: string }, "net">("ports", { net: (row) => [row.net] });
  const cursors = store.map<number>("cursors").set("a", 1);
  ports.insert({ id: "kept", net: "a" });
  const snapshot = store.snapshot();
  ports.update("kept", { net: "b" });
  ports.insert({ id: "new", net: "a" });
  cursors.set("a", 2);
  store.later(() => ports.delete("kept"));
  snapshot.restore();
  expect(store.transaction(() => [ports.by("net", "a"), ports.by("net", "b"), cursors.get("a")])).toEqual([
    [{ id: "kept", net: "a" }],
    [],
    1,
  ]);
});
