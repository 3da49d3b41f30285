/** Works through the items in order, `width` at a time. A failure is thrown only after all running work has ended. */
export async function sideBySide<T>(width: number, items: T[], work: (item: T) => Promise<unknown>): Promise<void> {
  const waiting = items.values();
  const lanes = Array.from({ length: width }, async () => {
    for (const item of waiting) await work(item);
  });
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
}
