import { unlessGone } from "../../../cloud/errors.ts";
import { novaTag } from "../../../kit/default-tags.ts";
import { apiVersion } from "../../../kit/features.ts";
import { claiming, intersect, swap, without } from "../../../kit/members.ts";
import { ownMetadata } from "../../../kit/metadata.ts";
import { part } from "../../../kit/part.ts";
import { fitsInUrl, removeKeys } from "../../../kit/url-keys.ts";
import { string } from "../../../schema/field.ts";
import { isBlank } from "../../../schema/values.ts";
import { servers } from "../api.ts";
import { writeBelow } from "./activity.ts";
import { SHELVED, startIfIn } from "./power.ts";

export const metadata = ownMetadata(servers, async (cloud, id, dropped, wanted) => {
  await startIfIn(cloud, id, SHELVED);
  // Nova rewrites the whole map on each call, so they must not overlap.
  await removeKeys(dropped, {
    remove: (key) => writeBelow(cloud, id, "DELETE", ["metadata", key]),
    read: async () => (await cloud.fetch(servers, id))?.metadata,
    replace: (metadata) => writeBelow(cloud, id, "PUT", ["metadata"], { metadata }),
  });
  if (!isBlank(wanted)) await writeBelow(cloud, id, "POST", ["metadata"], { metadata: wanted });
});

export const tags = part(servers, {
  fields: {
    tags: novaTag("The server's tags. Any that others add are left alone.").set(),
    all_tags: string("Every tag on the server.").set().computed().follows("tags"),
  },
  plan(draft) {
    if (!draft.prior && !isBlank(draft.config.tags))
      draft.needs("tags", apiVersion("compute", "2.52"), "on a new server");
  },
  createBody: ({ want }) => ({ tags: isBlank(want.tags) ? undefined : want.tags }),
  async update({ cloud, id, want, prior, record }) {
    await startIfIn(cloud, id, SHELVED);
    const dropped = without(prior.tags, want.tags);
    const claims = { both: swap(prior.tags, [], want.tags), wanted: want.tags };
    await claiming(
      (tags) => record({ tags }),
      claims,
      async () => {
        const added = without(want.tags, prior.tags);
        if (![...dropped, ...added].every(fitsInUrl)) {
          const tags = swap((await cloud.fetch(servers, id))?.tags ?? [], dropped, added);
          return void (await writeBelow(cloud, id, "PUT", ["tags"], { tags }));
        }
        for (const tag of dropped) await unlessGone(writeBelow(cloud, id, "DELETE", ["tags", tag]));
        for (const tag of added) await writeBelow(cloud, id, "PUT", ["tags", tag]);
      },
    );
  },
  read: ({ tags: all }, { known, importing }) => ({
    tags: importing ? all : intersect(all, known.tags),
    all_tags: all,
  }),
});
