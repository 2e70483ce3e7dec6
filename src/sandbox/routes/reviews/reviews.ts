import * as v from "valibot";
import { asAdmin, needs } from "../../access/guards.ts";
import { visibleAssets } from "../../access/viewpoint.ts";
import { type Routes, refuse } from "../../http/call.ts";
import { bodyOf, filled, optionalFlag, positive } from "../../http/requests.ts";
import { SEVERITIES } from "../../model.ts";
import { reviewFields, reviewSettingsOf, startReview, visibleReviews } from "../../simulation/reviews.ts";
import { firstOf, named } from "../../store.ts";

const Start = v.object({
  provider: v.picklist(["github", "gitlab", "bitbucket"]),
  installation_id: positive,
  repository_full_name: filled,
  pr_number: positive,
});

const Settings = v.object({
  review_on_push: optionalFlag,
  block_on_findings: optionalFlag,
  blocking_severities: v.optional(v.array(v.picklist(SEVERITIES))),
  approve_clean_prs: optionalFlag,
  target_branches: v.optional(v.array(filled)),
});

export const reviewRoutes: Routes = (api) => {
  const [read, write] = [needs("pr_reviews:read"), needs("pr_reviews:write")];

  api.get("/pr-reviews/settings", read, (call) => call.json(reviewSettingsOf(call)));

  api.patch("/pr-reviews/settings", write, asAdmin, async (call) =>
    call.json(Object.assign(reviewSettingsOf(call), await bodyOf(call, Settings))),
  );

  api.post("/pr-reviews/start", write, async (call) => {
    const { provider, installation_id, repository_full_name, pr_number } = await bodyOf(call, Start);
    const repository = firstOf(
      visibleAssets(call, "repositories"),
      "Repository",
      ({ full_name }) => full_name === repository_full_name,
    );
    if (repository.provider !== provider || repository.installation_id !== installation_id) {
      refuse(422, `${repository_full_name} is not in the ${provider} installation ${installation_id}`);
    }
    const { id, status } = startReview(call.var.workspace, repository, pr_number);
    return call.json({ review_id: id, status }, 202);
  });

  api.get("/pr-reviews/:id", read, (call) => {
    const review = named(call, visibleReviews(call), "Review");
    return call.json({ ...reviewFields(review), findings: review.meta.findings });
  });
};
