// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import { projects } from "./api.ts";
import * as resources from "./index.ts";

// Keystone's objects belong to no project, so a tag could not tell two projects' stacks of one name apart.
export const project = kind(projects, resources.project, { mark: undefined, unique: true, holdsData: true });
export const limit = kind({ name: "limit" }, resources.limit, {
  // A limit needs the registered limit that it overrides, but does not hold its id.
  addImplicitDependencies({ nodes, addDependencies }) {
    const registered = nodes.filter((node) => node.kind.kind === "registered limit");
    for (const node of nodes) if (node.kind.kind === "limit") addDependencies(node, registered);
  },
  async createProblem(cloud, { project_id }) {
    const { projectId } = await cloud.connection.identity(cloud.deadline.signal);
    if (project_id === projectId) return undefined;
    return "The next run could not find it again, since Keystone lists only the limits of the login's own project. Log in to its project, or use the provider.";
  },
});
