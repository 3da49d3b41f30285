// Every type ends with exactly one object when its create request or the reply is lost.
import { describe, expect, test } from "vitest";
import { driver } from "../support/driver.ts";
import { isCreate, kinds, prepare } from "./lost-creates.ts";

const once = { when: isCreate, times: 1 };

describe.each(kinds.map((kind) => [`${kind.type} ${kind.label ?? ""}`, kind] as const))("%s", (_, kind) => {
  test("is found after each kind of lost reply", async () => {
    const shared = await prepare(kind);
    for (const loseReply of ["reset", 500, 502, 504, { status: 201, body: {} }] as const) {
      // Neutron deletes a ready-made port with its interface.
      const { d, it, config, added } = "port_id" in shared.config ? await prepare(kind) : shared;
      await it.destroy();
      d.mark();
      d.inject({ ...once, loseReply });
      await (await it.apply(config)).settles(config);
      expect([await added(), d.requests().filter(isCreate).length], JSON.stringify(loseReply)).toEqual([1, 1]);
    }
  });

  test("never takes a twin that was made just before", async () => {
    const { d, it, config, added } = await prepare(kind);
    const twin = await (await driver({ user: kind.user })).create(kind.type, config);
    d.inject({ ...once, reset: true });
    const { errors } = await it.tryApply(config);
    // Where the cloud allows only one, the repeat is refused.
    expect(errors.join()).toMatch(/^$|: 40[09]/);
    expect(it.id).not.toBe(twin.id);
    expect(await added()).toBe(errors.length > 0 ? 1 : 2);
  });

  test("is made once if the first request never arrived", async () => {
    const { d, it, config, added } = await prepare(kind);
    d.inject({ ...once, respond: { status: 502 } });
    await (await it.apply(config)).settles(config);
    expect([await added(), d.requests().filter(isCreate).length]).toEqual([1, 2]);
  });
});
