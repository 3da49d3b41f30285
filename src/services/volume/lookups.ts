import type { Row } from "../../cloud/rest/collection.ts";
import { lookup } from "../../kit/lookup.ts";
import { plainValues } from "../../kit/plain.ts";
import { onlyMatch, sample, search } from "../../kit/search.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { dataSource } from "../../schema/definition.ts";
import { bool, int, string } from "../../schema/field.ts";
import type { FindOp } from "../../schema/operations.ts";
import type { Fields } from "../../schema/spec.ts";
import { snapshots } from "./api.ts";
import { volume } from "./volume.ts";

export const volumeLookup = lookup(volume, {
  doc: "Finds one volume.",
  filters: ["name"],
  outputs: ["name", "size", "attachment"],
  fields: {
    status: string("Its status, such as `available`.").auto(),
    metadata: string("Pairs that its metadata must hold. Left out, all of its metadata.").map().auto().providerOnly(),
    bootable: string("`true` if a server can boot from it, else `false`.").canonical(lowerCase).auto(),
    volume_type: string("The name of its type.").auto(),
    host: string("Its back end, which only administrators see.").api("os-vol-host-attr:host").auto(),
    source_volume_id: string("The volume that it is a clone of.").api("source_volid").computed(),
  },
  refine: (rows, { want }) =>
    rows.filter(({ metadata }) => Object.entries(want.metadata).every(([key, value]) => metadata?.[key] === value)),
  read: ({ metadata }) => ({ metadata }),
});

const snapshotFields = {
  name: string("Its name.").auto(),
  status: string("Its status, such as `available`.").auto(),
  volume_id: string("The volume that it was taken of.").auto(),
  most_recent: bool("Takes the newest of several matches.").providerOnly(),
  description: string("Its description.").computed(),
  size: int("Its size in GB.").computed(),
  metadata: string("Its key-value pairs.").map().computed(),
};

async function matchingSnapshots({ cloud, want }: FindOp<Fields>): Promise<Row[]> {
  const matches = await search(cloud, snapshots, snapshotFields, want);
  const newestFirst = matches.toSorted((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at));
  return want.most_recent ? newestFirst.slice(0, 1) : matches;
}

export const snapshotLookup = dataSource<Fields>("openstack_blockstorage_snapshot_v3", {
  doc: "Finds one snapshot of a volume.",
  fields: snapshotFields,
  search: { filters: snapshotFields, rows: matchingSnapshots },
  async read(op) {
    const snapshot = await onlyMatch(snapshots.name, await matchingSnapshots(op), op.want, sample(op.cloud, snapshots));
    return { ...plainValues(snapshotFields, snapshot), id: snapshot.id };
  },
});
