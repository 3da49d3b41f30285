// Never run: the type checker proves what a definition infers, and what it refuses.
import { expectTypeOf } from "vitest";
import { block, bool, int, ref, string } from "../schema/field.ts";
import type { Args, Handle, State } from "../schema/inferred.ts";
import { NOT_READ, type Unknown } from "../schema/values.ts";
import { networks, ports, subnets } from "../services/network/api.ts";
import { lookup } from "./lookup.ts";
import { part } from "./part.ts";
import { restResource } from "./rest-resource.ts";

const range = part(subnets, {
  fields: { cidr: string("").required() },
  read(row) {
    expectTypeOf(row.cidr).toEqualTypeOf<string>();
    return { cidr: row.cidr };
  },
});

const example = restResource("example", subnets, {
  doc: "",
  fields: {
    network_id: ref(networks, "").required(),
    name: string(""),
    dhcp: bool("").default(true),
    mtu: int("").auto(),
    status: string("").computed(),
    pools: block("", { start: string("").required(), size: int("") }).list(),
  },
}).with(range);
type Fields = typeof example.fields;

expectTypeOf<State<Fields>>().toEqualTypeOf<{
  network_id: string;
  name: string | undefined;
  dhcp: boolean;
  mtu: number | undefined;
  status: string | undefined;
  pools: { start: string; size: number | undefined }[];
  cidr: string;
}>();

expectTypeOf<Args<Fields>["network_id"]>().toEqualTypeOf<string | Handle<"network">>();
expectTypeOf<{ network_id: string; cidr: string }>().toExtend<Args<Fields>>();
expectTypeOf<{ network_id: string }>().not.toExtend<Args<Fields>>();
expectTypeOf<{ network_id: Handle<"port">; cidr: string }>().not.toExtend<Args<Fields>>();
expectTypeOf<Args<Fields>>().not.toHaveProperty("status");

example.override((base) => ({
  plan(draft) {
    expectTypeOf(draft.config.mtu).toEqualTypeOf<number | undefined | Unknown>();
    // @ts-expect-error: there is no such field
    draft.keep("nmae");
    // @ts-expect-error: the value is of another type
    draft.set("mtu", "1400");
  },
  create(op) {
    expectTypeOf(op.want.cidr).toEqualTypeOf<string>();
    return base.create(op);
  },
}));

part(ports, { fields: { size: int("") }, read: () => ({ size: NOT_READ }) });

// @ts-expect-error: a read must account for every field
part(ports, { fields: { name: string(""), size: int("") }, read: () => ({ name: "" }) });

// @ts-expect-error: a read must give the field's type
part(ports, { fields: { size: int("") }, read: (row) => ({ size: row.mac_address }) });

// @ts-expect-error: the part reads another collection's rows
restResource("example", ports, { doc: "", fields: {} }).with(range);

// @ts-expect-error: a rule must blame a field
restResource("example", ports, { doc: "", fields: { name: string("") }, rules: { nmae: () => undefined } });

// @ts-expect-error: a filter must be a field of the resource
lookup(example, { doc: "", filters: ["nmae"], outputs: [] });

// @ts-expect-error: a default must be of the field's type
int("").default("4");
