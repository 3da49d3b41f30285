import { servers } from "../../api/compute.ts";
import { unlessGone } from "../../cloud/cloud.ts";
import { novaTag } from "../../kit/default-tags.ts";
import { claiming, swap, within, without } from "../../kit/members.ts";
import { ownMetadata } from "../../kit/metadata.ts";
import { part } from "../../kit/part.ts";
import { string } from "../../schema/field.ts";
import { isBlank } from "../../schema/values.ts";
import { writeBelow } from "./activity.ts";
import { SHELVED, wakeFrom } from "./power.ts";

export const metadata = ownMetadata(servers, async (cloud, id, dropped, wanted) => {
  await wakeFrom(cloud, id, SHELVED);
  // Nova rewrites the whole map on each call, so they must not overlap.
  for (const key of dropped) await unlessGone(writeBelow(cloud, id, "DELETE", ["metadata", key]));
  if (!isBlank(wanted)) await writeBelow(cloud, id, "POST", ["metadata"], { metadata: wanted });
});

export const tags = part(servers, {
  fields: {
    tags: novaTag("The server's tags. Any that others add are left alone.").set(),
    all_tags: string("Every tag on the server.").set().computed().follows("tags"),
  },
  createBody: ({ want }) => ({ tags: isBlank(want.tags) ? undefined : want.tags }),
  async update({ cloud, id, want, prior, record }) {
    await wakeFrom(cloud, id, SHELVED);
    const dropped = without(prior.tags, want.tags);
    const claims = { both: swap(prior.tags, [], want.tags), wanted: want.tags };
    await claiming(
      (tags) => record({ tags }),
      claims,
      async () => {
        for (const tag of dropped) await unlessGone(writeBelow(cloud, id, "DELETE", ["tags", tag]));
        for (const tag of without(want.tags, prior.tags)) await writeBelow(cloud, id, "PUT", ["tags", tag]);
      },
    );
  },
  read: ({ tags: all }, { known, importing }) => ({
    tags: importing ? all : within(all, known.tags),
    all_tags: all,
  }),
});
