import { expect, test } from "vitest";
import { driver } from "../../support/driver.ts";
import { setUp } from "../../support/real.ts";

const ENCRYPTION = "blockstorage_volume_type_encryption_v3";

test("the encryption of a type with volumes is refused in the plan, and its delete names them", async (context) => {
  const { run, create, name } = await setUp(context, ["admin", "key-manager"]);
  const [plain, secure] = [
    await create("blockstorage_volume_type_v3", { name: `${name}-plain` }),
    await create("blockstorage_volume_type_v3", { name }),
  ];
  const luks = { volume_type_id: secure.id, encryption_provider: "luks", cipher: "aes-xts-plain64", key_size: 256 };
  const encryption = await create(ENCRYPTION, luks);
  await expect(run.create(ENCRYPTION, luks)).rejects.toThrow(/encrypted already.*tofu import/);

  const open = await create("blockstorage_volume_v3", { size: 1, volume_type: plain.id });
  const later = await driver({ user: "admin" });
  await expect(later.resource(ENCRYPTION).plan({ ...luks, volume_type_id: plain.id })).rejects.toThrow(open.id);
  await encryption.updates({ ...luks, control_location: "back-end" });
  await encryption.updates(luks);

  const locked = await create("blockstorage_volume_v3", { size: 1, volume_type: secure.id });
  const refusal = new RegExp(`key_size needs a volume type without volumes.*${locked.id}`);
  await expect(encryption.plan({ ...luks, key_size: 512 })).rejects.toThrow(refusal);
  await expect(encryption.destroy()).rejects.toThrow(new RegExp(`that has volumes.*${locked.id}`, "s"));
  await encryption.settles(luks);
});
