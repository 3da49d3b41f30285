// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import { projects } from "./api.ts";
import * as resources from "./index.ts";

// Keystone's objects belong to no project, so a tag could not tell two projects' stacks of one name apart.
export const project = kind(projects, resources.project, { mark: undefined, unique: true, holdsData: true });
