import fc from "fast-check";
import { expect, test } from "vitest";
import { type Candidate, describe, locateBlocks, type Nic, type NicRequest, originOf, pairBlocks } from "./matching.ts";

const SEEDED = { seed: 7, numRuns: 400 };

/** A NIC with the block that made it. Networks 0 and 1 share a name. */
function sample(network: number, by: string, index: number): { nic: Nic; wish: NicRequest; candidate: Candidate } {
  const [uuid, name, port, address] = [
    `net-${network}`,
    `name-${network >> 1}`,
    `port-${index}`,
    `10.0.0.${index + 1}`,
  ];
  const nic = { uuid, name, port, mac: `fa:16:3e:00:00:0${index}`, addresses: [address, `fd00::${index + 1}`] };
  const wish: NicRequest =
    { uuid: { uuid }, name: { name }, port: { port }, pin: { uuid, fixed_ip_v4: address } }[by] ?? {};
  const candidate = { block: describe(nic, {}), origin: originOf(wish), names: [name], addresses: nic.addresses };
  return { nic, wish, candidate };
}

const server = fc
  .array(fc.tuple(fc.nat(3), fc.constantFrom("uuid", "name", "port", "pin")), { maxLength: 8 })
  .map((specs) => specs.map(([network, by], index) => sample(network, by, index)));
const edited = server.chain((all) => fc.record({ all: fc.constant(all), some: fc.shuffledSubarray(all) }));
const wishes = (samples) => samples.map(({ wish }) => wish);
const candidates = (samples) => samples.map(({ candidate }) => candidate);

test("an unchanged configuration keeps every NIC in its place", () => {
  fc.assert(
    fc.property(server, (all) => void expect(pairBlocks(wishes(all), candidates(all))).toEqual(candidates(all))),
    SEEDED,
  );
});

test("after removing and reordering, each block has a NIC of its own that suits it", () => {
  fc.assert(
    fc.property(edited, ({ all, some }) => {
      const paired = pairBlocks(wishes(some), candidates(all));
      expect(new Set(paired).size).toBe(some.length);
      for (const [index, { wish }] of some.entries()) expect(paired[index]?.block).toMatchObject(wish);
    }),
    SEEDED,
  );
});

test("a block for another network, inserted anywhere, takes no NIC and moves none", () => {
  const distinct = server.filter((all) => all.every(({ wish }) => !wish.name));
  fc.assert(
    fc.property(distinct, fc.nat(8), (all, place) => {
      const paired = pairBlocks(wishes(all).toSpliced(place, 0, { uuid: "other" }), candidates(all));
      expect(paired).toEqual(candidates(all).toSpliced(place, 0, undefined));
    }),
    SEEDED,
  );
});

test("rewriting a block to the id or the port that it has changes nothing", () => {
  fc.assert(
    fc.property(server, fc.nat(7), fc.constantFrom("uuid", "port"), (all, place, key) => {
      const rewritten = all.map(({ wish, nic }, index) => (index === place ? { [key]: nic[key] } : wish));
      expect(pairBlocks(rewritten, candidates(all))).toEqual(candidates(all));
    }),
    SEEDED,
  );
});

test("removing the block of a port or a pinned address gives up that very NIC", () => {
  const all = [sample(0, "port", 0), sample(0, "pin", 1), sample(0, "uuid", 2)];
  expect(pairBlocks([{ uuid: "net-0" }], candidates(all))).toEqual([all[2].candidate]);
});

test("of two like blocks, the neighbours tell which was removed", () => {
  const all = [sample(0, "uuid", 0), sample(2, "uuid", 1), sample(0, "uuid", 2)];
  expect(pairBlocks(wishes(all.slice(1)), candidates(all))).toEqual(candidates(all.slice(1)));
});

test.each([[[]], [["port"]], [["port", "mac"]]])("without %j, a block finds its own NIC or none", (missing) => {
  fc.assert(
    fc.property(edited, ({ all, some }) => {
      const blank = Object.fromEntries(missing.map((key) => [key, undefined]));
      const blocks = all.map(({ candidate }) => ({ ...candidate.block, ...blank }));
      const live = [sample(0, "uuid", 9).nic, ...some.map(({ nic }) => nic)];
      expect(locateBlocks(blocks, live)).toEqual(all.map((each) => (some.includes(each) ? each.nic : undefined)));
    }),
    SEEDED,
  );
});

test("blocks whose MACs were stored the wrong way round find their NICs", () => {
  const [one, two] = [sample(0, "port", 0).nic, sample(0, "uuid", 1).nic];
  const blocks = [
    { ...describe(two, {}), port: one.port },
    { ...describe(one, {}), port: undefined },
  ];
  expect(locateBlocks(blocks, [two, one])).toEqual([one, two]);
});
