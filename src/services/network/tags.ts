import type { Cloud } from "../../cloud/cloud.ts";
import { unlessGone } from "../../cloud/errors.ts";
import { exactlyOnce, showsSoon } from "../../cloud/recovery/exactly-once.ts";
import type { Collection, Row } from "../../cloud/rest/collection.ts";
import { distinctInAnyCase } from "../../kit/default-tags.ts";
import { claiming, intersect, swap, without } from "../../kit/members.ts";
import { type Part, part } from "../../kit/part.ts";
import { fitsInUrl } from "../../kit/url-keys.ts";
import { type Field, string } from "../../schema/field.ts";
import { hasExtension } from "./api.ts";

type Tagged = Row & { tags?: string[] | undefined };

export function neutronTag(doc: string): Field<string> {
  return string(doc).check((tag) =>
    tag.length > 0 && [...tag].length <= 255 ? undefined : "must be 1 to 255 characters long",
  );
}

const fields = {
  tags: neutronTag("Tags that it has. It may have others too, which are left alone.").set().check(distinctInAnyCase),
  all_tags: string("Every tag on it, whoever added it.").set().computed().follows("tags"),
};

const tagsOf = (collection: Collection): Collection => ({ ...collection, path: collection.tagPath ?? collection.path });

/** Writes the whole set. Another such writer may put a stale set over ours, so ours is watched, and made again. */
async function rewriteTags(
  cloud: Cloud,
  collection: Collection<Tagged>,
  id: string,
  drop: readonly string[],
  add: readonly string[],
): Promise<void> {
  const current = async (): Promise<string[]> => (await cloud.fetch(collection, id))?.tags ?? [];
  const tookEffect = async (): Promise<boolean> => {
    const tags = await current();
    return intersect(drop, tags).length === 0 && without(add, tags).length === 0;
  };
  const send = async (): Promise<unknown> => {
    const body = { tags: swap(await current(), drop, add) };
    return cloud.call(tagsOf(collection), [id, "tags"], { method: "PUT", body, repeatable: false });
  };
  const goal = `the tags of the ${collection.name} ${id} to stay as written`;
  await cloud.deadline.until(goal, async () => {
    await exactlyOnce(cloud, { send, tookEffect });
    return (await showsSoon(cloud, goal, async () => !(await tookEffect()))) ? undefined : true;
  });
}

/** Tags take no If-Match, so each change is an atomic call. Only a tag that no such call can carry rewrites the set. */
export async function changeTags(
  cloud: Cloud,
  collection: Collection<Tagged>,
  id: string,
  drop: readonly string[],
  add: readonly string[],
): Promise<void> {
  const addsInBulk = (add.length > 1 || !add.every(fitsInUrl)) && (await hasExtension(cloud, "tag-creation"));
  const isAtomic = drop.every(fitsInUrl) && (addsInBulk || add.every(fitsInUrl));
  await cloud.lock(collection, id, async () => {
    if (!isAtomic) return rewriteTags(cloud, collection, id, drop, add);
    for (const tag of drop) await unlessGone(cloud.call(tagsOf(collection), [id, "tags", tag], { method: "DELETE" }));
    if (addsInBulk)
      await cloud.call(tagsOf(collection), [id, "tags"], { method: "POST", body: { tags: add }, repeatable: true });
    else for (const tag of add) await cloud.call(tagsOf(collection), [id, "tags", tag], { method: "PUT" });
  });
}

export function neutronTags<R extends Tagged>(collection: Collection<R>): Part<R, typeof fields> {
  return part(collection, {
    fields,
    async afterCreate({ cloud, id, want: { tags } }) {
      if (tags.length > 0) await cloud.call(tagsOf(collection), [id, "tags"], { method: "PUT", body: { tags } });
    },
    update({ cloud, id, want, prior, record }) {
      const drop = without(prior.tags, want.tags);
      const claims = { both: swap(prior.tags, [], want.tags), wanted: want.tags };
      return claiming(
        (tags) => record({ tags }),
        claims,
        () => changeTags(cloud, collection, id, drop, without(want.tags, prior.tags)),
      );
    },
    read: ({ tags = [] }, { known, importing }) => ({
      tags: importing ? tags : intersect(tags, known.tags),
      all_tags: tags,
    }),
  });
}
