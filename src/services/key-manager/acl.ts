import { unlessHidden } from "../../cloud/errors.ts";
import { type Collection, parseReply, type Row } from "../../cloud/rest/collection.ts";
import { type Part, part } from "../../kit/part.ts";
import { utcTime } from "../../kit/timestamps.ts";
import { block, bool, string } from "../../schema/field.ts";
import type { FinishOp } from "../../schema/operations.ts";
import { NOT_READ } from "../../schema/values.ts";
import { accessList } from "./api.ts";

const readers = block("Who may read it.", {
  project_access: bool("Whether the project's members may. Its creator always may.").default(true),
  users: string("The ids of users who may, in whatever project.").set(),
  created_at: string("When the list was made.").computed(),
  updated_at: string("When the list last changed.").computed(),
});

const fields = {
  acl: block("Its access list. Removing the block leaves the list as it is.", {
    read: readers.list().items({ max: 1 }).auto(),
  })
    .list()
    .items({ max: 1 })
    .auto(),
};

/** The access list of a secret or a container. */
export function acl<R extends Row>(collection: Collection<R>): Part<R, typeof fields> {
  const write = async ({ cloud, id, want }: FinishOp<typeof fields>): Promise<void> => {
    const [read] = want.acl[0]?.read ?? [];
    if (!read) return;
    const body = { read: { "project-access": read.project_access, users: read.users } };
    await cloud.call(collection, [id, "acl"], { method: "PUT", body });
  };
  return part(collection, {
    fields,
    afterCreate: write,
    update: write,
    async read({ id }, { cloud }) {
      const reply = await unlessHidden(cloud.call(collection, [id, "acl"]));
      if (!reply) return { acl: NOT_READ };
      const { read } = parseReply(accessList, reply.body, "an access list");
      if (!read) return { acl: [] };
      const times = { created_at: utcTime(read.created), updated_at: utcTime(read.updated) };
      return { acl: [{ read: [{ project_access: read["project-access"], users: read.users, ...times }] }] };
    },
  });
}
