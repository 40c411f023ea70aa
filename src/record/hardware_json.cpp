#include "record/document.hpp"
#include "record/json.hpp"

namespace assay {

ASSAY_DEFINE_JSON(Peak, label, unit, basis, derivation, unverified, ridge_ops_per_byte);
ASSAY_DEFINE_JSON(Link, from, to, type, peer_access, through_host, one_way_peak_gbs, one_way_gbs,
                  percent_of_peak, two_way_gbs);
ASSAY_DEFINE_JSON(Topology, gpu_count, links, all_pairs_gbs);
ASSAY_DEFINE_JSON(Ceiling, name, value, unit, percent_of_peak, health, healthy_from_percent, peak,
                  kernel, unavailable);
ASSAY_DEFINE_JSON(Figure, value, unit, basis, meaning);
ASSAY_DEFINE_JSON(Reading, device, subject, is_sparse, scope, clock_mhz, value, traps, usable,
                  unverified);
ASSAY_DEFINE_JSON(Audit, claim, value, unit, traps, usable, readings, nearest);
ASSAY_DEFINE_JSON(EqualTerms, terms, unit, values, ratio, claimed_ratio);

std::string document_of(const DeviceRecord& record) {
  Json json{{"notices", record.notices}, {"devices", Json::array()}};
  for (const DeviceReport& report : record.devices) {
    Json device = report.info;
    device["part"] = to_field(report.part);
    for (const Peak& peak : report.peaks) {
      device["peaks"][peak.key] = to_field(peak.value);
    }
    for (const Peak& peak : report.peaks) {
      device["derivations"][peak.key] = peak;
    }
    json["devices"].push_back(std::move(device));
  }
  json["topology"] = to_field(record.topology);
  return document_with_kind("device", json);
}

std::string document_of(const CeilingsRecord& record) {
  Json json = run_fields("ceilings", record);
  json["ceilings"] = record.ceilings;
  json["results"] = record.results;
  json["roofs"] = record.roofs;
  json["ranking"] = record.ranking;
  json["missing"] = record.missing;
  return to_text(json, 1) + "\n";
}

std::string document_of(const SpecRecord& record) {
  const Audit& first = record.claims.front();
  return document_with_kind("spec", {{"traps", to_field(first.traps)},
                                     {"usable", to_field(first.usable)},
                                     {"claims", record.claims},
                                     {"comparison", to_field(record.comparison)}});
}

}  // namespace assay
