import { CloudError, OutcomeUnknownError, unlessGone } from "../../cloud/errors.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import { idInUrl } from "../../cloud/rest/collection.ts";
import { intersect, without } from "../../kit/members.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { trimmed } from "../../kit/text-fields.ts";
import { utcTime } from "../../kit/timestamps.ts";
import { block, string } from "../../schema/field.ts";
import { acl } from "./acl.ts";
import { secretContainers } from "./api.ts";

const type = string("What it holds. `rsa` and `certificate` prescribe the names of its secrets.")
  .oneOf("generic", "rsa", "certificate")
  .required()
  .forceNew();

const REPLACE = "Apply with -replace to make a new container.";

const keyOf = ({ name, secret_ref }: { name?: string | null | undefined; secret_ref: string }): string =>
  JSON.stringify([trimmed(name ?? ""), idInUrl(secret_ref)]);

const members = part(secretContainers, {
  fields: {
    secret_refs: block("Its secrets. A change replaces the container unless its type is `generic`.", {
      name: string("The secret's name in the container, such as `private_key`.").canonical(trimmed),
      secret_ref: string("The secret's URL.").canonical(idInUrl).required(),
    }).set(),
  },
  uses: { type },
  plan(draft) {
    if (draft.prior && draft.prior.type !== "generic" && draft.changed("secret_refs")) draft.replace("secret_refs");
  },
  createBody: ({ want }) => ({ secret_refs: want.secret_refs.length > 0 ? want.secret_refs : undefined }),
  async update({ cloud, id, want }) {
    const held = (await cloud.require(secretContainers, id)).secret_refs;
    const wanted = want.secret_refs as typeof held;
    // New members come first, so that a refusal leaves the old ones.
    for (const body of without(wanted, held, keyOf)) {
      await exactlyOnce(cloud, {
        send: () => cloud.call(secretContainers, [id, "secrets"], { method: "POST", body }),
        tookEffect: async () =>
          (await cloud.fetch(secretContainers, id))?.secret_refs.map(keyOf).includes(keyOf(body)) ?? false,
      }).catch((error: unknown) => {
        if (error instanceof OutcomeUnknownError)
          error.message += `\nBarbican fails so if the container held it before. ${REPLACE}`;
        throw error;
      });
    }
    const leaving = without(held, wanted, keyOf);
    for (const { name, secret_ref } of leaving) {
      const body = { name: name ?? undefined, secret_ref };
      await unlessGone(cloud.call(secretContainers, [id, "secrets"], { method: "DELETE", body }));
    }
    if (intersect(leaving, (await cloud.show(secretContainers, id)).secret_refs, keyOf).length > 0) {
      throw new CloudError(`Barbican cannot take an expired or deleted secret out of a container. ${REPLACE}`);
    }
  },
  read: ({ secret_refs }) => ({ secret_refs }),
});

const history = part(secretContainers, {
  fields: {
    consumers: block("The services that have said that they use it.", {
      name: string("The service's name."),
      url: string("The URL of the object that uses it."),
    })
      .list()
      .computed(),
    created_at: string("When it was made.").computed(),
    updated_at: string("When it last changed.").computed().follows("acl", "secret_refs"),
  },
  read: ({ consumers, created, updated }) => ({
    consumers: consumers.map(({ name, URL: url }) => ({ name, url })),
    created_at: utcTime(created),
    updated_at: utcTime(updated),
  }),
});

export const container = restResource("openstack_keymanager_container_v1", secretContainers, {
  doc: "A group of secrets, such as a certificate with its key.",
  fields: {
    name: string("Its name.").canonical(trimmed).forceNew(),
    type,
    container_ref: string("Its URL, by which other services name it.").computed(),
    creator_id: string("The user who made it.").computed(),
    status: string("Its status.").computed(),
  },
  ready: ["ACTIVE"],
  timeouts: { create: "30m", update: "30m", delete: "30m" },
})
  .with(members)
  .with(history)
  .with(acl(secretContainers));
