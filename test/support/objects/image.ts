import type { ObjectType } from "./object-type.ts";

export const image: Record<string, ObjectType> = {
  openstack_images_image_v2: {
    fetch: (http, { id }) => http.find(`images/${id}`),
    remove: (http, { id }) => http.delete(`images/${id}`),
    list: async (http) => (await http.get("images?limit=1000")).images,
  },
};
