import { block, string } from "../../schema/field.ts";

export const datastore = block("The database software.", {
  type: string("Its name, such as `mysql`.").required().forceNew(),
  version: string("Its version, as Trove names it.").required().forceNew(),
})
  .list()
  .items({ max: 1 })
  .required()
  .forceNew();
