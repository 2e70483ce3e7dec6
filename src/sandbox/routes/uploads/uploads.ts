import * as v from "valibot";
import { needs } from "../../access/guards.ts";
import { type Routes, refuse, withoutMeta } from "../../http/call.ts";
import { bodyOf, filled, positive } from "../../http/requests.ts";
import { LIMITS, type Upload, uploadNamed, uploadsOf } from "../../simulation/uploads.ts";
import { deleted } from "../../store.ts";
import { STORAGE_PATH } from "./storage.ts";

const Wanted = v.object({
  file_name: filled,
  file_size: v.pipe(positive, v.maxValue(LIMITS.zipped)),
  category: v.nullish(v.string(), null),
});

export const uploadRoutes: Routes = (api, platform) => {
  const write = needs("uploads:write");

  api.post("/uploads/request", write, async (call) => {
    const wanted = await bodyOf(call, Wanted);
    const token = platform.secret("sbx_upload");
    const isSource = wanted.category === "repository" || /\.zip$/i.test(wanted.file_name);
    const upload: Upload = {
      id: platform.id("upload"),
      ...wanted,
      status: "requested",
      created_at: platform.iso(),
      meta: { token, isSource, isUsed: false, contents: { files: [] } },
    };
    uploadsOf(call).push(upload);
    return call.json({
      upload_id: upload.id,
      signed_url: `${platform.url}${STORAGE_PATH}/${upload.id}`,
      token,
    });
  });

  api.post("/uploads/complete", write, async (call) => {
    const { upload_id } = await bodyOf(call, v.object({ upload_id: filled }));
    const upload = uploadNamed(call.var.workspace, upload_id);
    if (upload.status === "requested") refuse(409, "The file has not been sent to its signed_url");
    if (upload.status === "uploaded") {
      upload.status = "processing";
      return call.json({ status: upload.status }, 202);
    }
    const { problem } = upload.meta.contents;
    upload.status = problem ? "rejected" : "completed";
    if (problem) refuse(422, `${upload.file_name} was rejected. ${problem}`);
    return call.json(withoutMeta(upload));
  });

  api.delete("/uploads/:id", write, (call) => {
    const { workspace } = call.var;
    const upload = uploadNamed(workspace, call.req.param("id"));
    if (upload.meta.isUsed) refuse(409, "A scan uses this upload");
    return deleted(uploadsOf(workspace), upload);
  });
};
