// Every type ends with exactly one object when its create request or the reply is lost, and never with another's.
import { describe, expect, test } from "vitest";
import { driver } from "../support/driver.ts";
import { lookAlikesIn, mayLackProof, TOKEN } from "../support/proof.ts";
import { isCreate, kinds, prepare } from "./lost-creates.ts";

const once = { when: isCreate, times: 1 };
const LOSSES = ["reset", 500, 502, 503, 504, { status: 201, body: {} }] as const;

describe.each(kinds.map((kind) => [`${kind.type} ${kind.label ?? ""}`, kind] as const))("%s", (_, kind) => {
  const expectNamed = async ({ d, it, config, added }) => {
    const [id, ...others] = lookAlikesIn((await it.tryApply(config)).errors.join());
    expect([it.state, others, mayLackProof(kind.type), await added()]).toEqual([undefined, [], true, 1]);
    await (await d.import(kind.type, id)).settles(config);
  };

  test("is found after each kind of lost reply, or else named with an import command that works", async () => {
    const shared = await prepare(kind);
    const { d, it, config, added, listed } = shared;
    for (const loseReply of LOSSES) {
      await it.destroy();
      d.mark();
      d.inject({ ...once, loseReply });
      if (kind.proof) return expectNamed(shared);
      await (await it.apply(config)).settles(config);
      expect([await added(), d.requests().filter(isCreate).length], JSON.stringify(loseReply)).toEqual([1, 1]);
      expect(JSON.stringify([it.state, await listed()])).not.toMatch(TOKEN);
    }
  });

  if (kind.hasParent)
    test("needs no token below a parent that the same run made", async () => {
      const { d, it, config, added } = await prepare(kind, { inOneRun: true });
      d.inject({ ...once, loseReply: "reset" });
      await (await it.apply(config)).settles(config);
      expect([await added(), d.writes().length]).toEqual([1, 1]);
      expect(JSON.stringify(d.writes()[0].body)).not.toMatch(TOKEN);
    });

  test.for(["before", "during"])("leaves alone an identical object that a rival makes %s its request", async (when) => {
    const { d, it, config, added } = await prepare(kind);
    const rival = (await driver({ user: kind.user })).resource(kind.type);
    if (when === "before") await rival.apply(config);
    d.inject({ ...once, before: () => rival.id ?? rival.apply(config), reset: true });
    const error = (await it.tryApply(config)).errors.join();
    // Where the cloud allows only one, the repeat is refused.
    expect(error).toMatch(kind.proof ? /^$|: 40[09]|Nothing proves/ : /^$|: 40[09]/);
    expect(it.id).not.toBe(rival.id);
    expect(await added()).toBe(error ? 1 : 2);
    await it.destroy();
    await rival.settles(config);
  });

  test("is made once if the first request never arrived", async () => {
    const { d, it, config, added } = await prepare(kind);
    d.inject({ ...once, respond: { status: 502 } });
    await (await it.apply(config)).settles(config);
    expect([await added(), d.requests().filter(isCreate).length]).toEqual([1, 2]);
  });
});
