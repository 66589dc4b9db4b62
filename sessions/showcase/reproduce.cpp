#include "sessions/showcase/reproduce.hpp"

#include <algorithm>

#include "stimuli/base/parameters.hpp"

namespace panum {
namespace {

TextRows claim_rows(const std::vector<Claim>& claims) {
  TextRows rows{{"Holds", "Claim", "Measured"}};
  for (const Claim& claim : claims) rows.push_back({claim.holds ? "yes" : "NO", claim.claim, claim.measured});
  return rows;
}

}  // namespace

std::vector<Claim> reproduce(const std::string& source, const ReproduceOptions& options,
                             const std::filesystem::path& folder, const Progress& progress) {
  struct Source {
    std::string name, title, standing;
    decltype(&reproduce_beast) run;
  };
  const std::vector<Source> sources{
      {"vergence", "Vergence from V1 energy cells",
       "After the MODVIS abstract of Gibaldi, Maiello, Bex and Sabatini. Its text gives trends and no data, "
       "and we have not seen its figure's values, so this tests its stated claims and is no replication. The "
       "stimulus, the loop, semisat, cross and the larger scales are our choices.",
       reproduce_vergence},
      {"distance", "Distance from convergence",
       "After Scarfe and Hibbard's poster and analysis code. The scenes for the priors are our stand-in, "
       "since we have none of their scene parameters.",
       reproduce_distance},
      {"beast", "Stereopsis without correspondence",
       "A model after Read (2023), built from the abstract and the author's notes on her code. We have not "
       "seen the paper's figures, so these are our results and no replication.",
       reproduce_beast}};
  const Source& chosen = find_named(sources, source, "source");
  Page::require_free(folder / "index.html");
  Page figures("");
  std::vector<Claim> claims = chosen.run(options, figures, progress);
  Page page(chosen.title);
  page.finding(
      fmt::format("{} of {} claims hold.", std::ranges::count(claims, true, &Claim::holds), claims.size()));
  page.notice("All results are simulated. " + chosen.standing);
  page.table(claim_rows(claims));
  page.append(std::move(figures));
  page.save(folder / "index.html", folder);
  return claims;
}

Json to_json(const std::vector<Claim>& claims) {
  Json list = Json::array();
  for (const Claim& claim : claims)
    list.push_back({{"claim", claim.claim}, {"measured", claim.measured}, {"holds", claim.holds}});
  return {{"claims", list}};
}

}  // namespace panum
