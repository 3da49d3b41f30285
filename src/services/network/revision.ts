import { type Field, int, string } from "../../schema/field.ts";

type Revision = {
  readonly created_at: Field<string, "computed">;
  readonly updated_at: Field<string, "computed">;
  readonly revision_number: Field<number, "computed">;
};

/** Neutron's record of an object's changes, given the fields that an update can change. */
export function revision(...changeable: string[]): Revision {
  return {
    created_at: string("When it was created.").computed(),
    updated_at: string("When it was last changed.")
      .computed()
      .follows(...changeable),
    revision_number: int("A number that grows with each change.")
      .computed()
      .follows(...changeable),
  };
}
