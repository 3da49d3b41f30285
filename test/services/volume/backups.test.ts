import { expect, test } from "vitest";
import { driver, UNKNOWN } from "../../support/driver.ts";

test("a backup is not replaced when its volume is, and outlives it", async () => {
  const d = await driver();
  const [source, other] = await Promise.all([1, 2].map((size) => d.create("blockstorage_volume_v3", { size })));
  const backup = await d.create("blockstorage_backup_v3", { volume_id: source.id });
  expect((await backup.plan({ volume_id: UNKNOWN })).action).toBe("update");
  await expect(backup.plan({ volume_id: other.id })).rejects.toThrow(/volume_id cannot take this value.*taint/);
  const volume_id = source.id;
  await source.destroy();
  await backup.settles({ volume_id });
});
