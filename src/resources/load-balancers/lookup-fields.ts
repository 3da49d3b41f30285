import { string } from "../../schema/field.ts";

export const statusFields = {
  project_id: string("The project that owns it.").computed(),
  provisioning_status: string("Whether Octavia has set it up, such as `ACTIVE`.").computed(),
  operating_status: string("Whether it works, such as `ONLINE`.").computed(),
};

export const idOnly = { id: string("Its id.").computed() };
