import type { Exceptions } from "./object-type.ts";

const PATCH = { "content-type": "application/openstack-images-v2.1-json-patch" };
const UNPROTECT = [{ op: "replace", path: "/protected", value: false }];

export const image: Exceptions = {
  openstack_images_image_v2: {
    async remove(http, image) {
      if (image.protected) await http.request("PATCH", `images/${image.id}`, UNPROTECT, PATCH);
      await http.delete(`images/${image.id}`);
    },
    list: async (http) => (await http.get("images?limit=1000")).images,
  },
};
