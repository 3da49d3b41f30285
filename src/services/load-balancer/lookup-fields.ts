import { string } from "../../schema/field.ts";

export const statusFields = {
  project_id: string("The project that owns it.").computed(),
  provisioning_status: string("Whether Octavia has set it up, such as `ACTIVE`.").computed(),
  operating_status: string("Whether it works, such as `ONLINE`.").computed(),
};

export const idOnly = { id: string("Its id.").computed() };

/** Matched here alone: in a query, Octavia splits a tag at its commas. */
export const tags = string("Tags that it must all have. It gives all its tags.").list().auto().widened().providerOnly();

export const hasAll = (row: { tags: string[] }, wanted: string[]): boolean =>
  wanted.every((tag) => row.tags.includes(tag));

export const isUnder = (row: { loadbalancers: { id: string }[] }, wanted: string | undefined): boolean =>
  !wanted || row.loadbalancers.some(({ id }) => id === wanted);
