import type { Cloud } from "../../cloud/cloud.ts";
import { unlessGone, unlessHidden } from "../../cloud/errors.ts";
import { under } from "../../cloud/rest/collection.ts";
import { allTags } from "../../kit/default-tags.ts";
import { idList } from "../../kit/id-list.ts";
import { plainValues } from "../../kit/plain.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { matching, onlyMatch, sample, search } from "../../kit/search.ts";
import { pattern, patternTest } from "../../kit/text-fields.ts";
import { dataSource } from "../../schema/definition.ts";
import { bool, ref, string } from "../../schema/field.ts";
import type { Fields } from "../../schema/spec.ts";
import { domains, type Project, projects, userProjects } from "./api.ts";
import { currentUserId, description, nameFilter, trimmedName } from "./fields.ts";

export const project = restResource("openstack_identity_project_v3", projects, {
  doc: "A project, or a domain. Deleting a domain deletes its projects, users and groups too.",
  fields: {
    name: trimmedName("Its name, which is unique in its domain."),
    description,
    domain_id: string(
      "The domain that it is in. It defaults to its parent's, else to the login's domain scope or `default`.",
    )
      .auto()
      .forceNew(),
    parent_id: ref(projects, "The project that it is below, by default its domain.").auto().forceNew(),
    enabled: bool("Whether users can log in to it.").default(true),
    is_domain: bool("Makes it a domain.").default(false).forceNew(),
    tags: string("Its tags.").set(),
    all_tags: allTags,
  },
})
  .override((base) => ({
    async create(op) {
      const { domain_id, parent_id, is_domain } = op.want;
      // Keystone does not look at the parent for its default, and then refuses the mismatch.
      const parent = parent_id && !domain_id && !is_domain && (await unlessHidden(op.cloud.get(projects, parent_id)));
      if (!parent) return base.create(op);
      return base.create({
        ...op,
        want: { ...op.want, domain_id: String(parent.is_domain ? parent.id : parent.domain_id) },
      });
    },
    async delete(op) {
      // Keystone deletes only a domain that is disabled.
      if (op.prior.is_domain) await unlessGone(op.cloud.update(projects, op.id, { enabled: false }));
      await base.delete(op);
    },
  }))
  .findBy([["domain_id", "name"], ["name"]], {
    also: ["is_domain"],
    rows: async (op) => (await Promise.all([listedOnce(op, projects), listedOnce(op, domains)])).flat(),
  });

const filters = {
  name: nameFilter,
  domain_id: string("The domain that it is in.").auto(),
  parent_id: string("The project or domain that it is directly below."),
  enabled: bool("Whether users can log in to it.").default(true),
  is_domain: bool("Whether it is a domain.").default(false),
};

/** An ordinary user may list only the projects in which they have a role. */
async function findProject(cloud: Cloud, want: Readonly<Record<string, unknown>>): Promise<Project> {
  const found = await unlessHidden(search(cloud, projects, filters, want));
  if (found) return onlyMatch(projects.name, found, want, sample(cloud, projects));
  const own = await cloud.list(under(userProjects, await currentUserId(cloud)));
  return onlyMatch("project of this user", matching(own, filters, want), want, async () => own);
}

const outputs = { description: description.computed(), tags: string("Its tags.").set().computed() };

export const projectLookup = dataSource<Fields>("openstack_identity_project_v3", {
  doc: "Finds one project or domain. A user who may not list projects finds those in which they have a role.",
  fields: { ...filters, ...outputs, project_id: string("Its id.").conflicts(...Object.keys(filters)) },
  search: { filters, rows: ({ cloud, want }) => search(cloud, projects, filters, want) },
  async read({ cloud, want }) {
    const row = await (want.project_id ? cloud.require(projects, String(want.project_id)) : findProject(cloud, want));
    return { ...plainValues({ ...filters, ...outputs }, row), id: row.id, project_id: row.id };
  },
});

export const projectIds = idList("openstack_identity_project_ids_v3", project, {
  doc: "Lists the ids of projects or domains.",
  filters: [],
  fields: {
    ...filters,
    name_regex: pattern("A pattern that occurs in the name.").conflicts("name"),
    tags: string("Tags that it has, among others.").set(),
    description: string("Always empty.").computed(),
  },
  refine(rows, { want }) {
    const fits = patternTest(want.name_regex);
    return rows.filter((row) => fits(row.name));
  },
  separator: ",",
});
