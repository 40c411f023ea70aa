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

void to_json(Json& json, const DeviceReport& report) {
  write_json(json, report.info);
  write_field(json, "part", report.part);
  if (report.peaks.empty()) {
    return;
  }
  Json values;
  Json derivations;
  for (const Peak& peak : report.peaks) {
    write_field(values, name_of(peak.kind), peak.value);
    write_field(derivations, name_of(peak.kind), peak);
  }
  write_field(json, "peaks", values);
  write_field(json, "derivations", derivations);
}

std::string document_of(const DeviceRecord& record, const Json& job) {
  Json json;
  write_field(json, "notices", record.notices);
  write_field(json, "devices", record.devices);
  write_field(json, "topology", record.topology);
  return document_with_kind("device", job, std::move(json));
}

std::string document_of(const CeilingsRecord& record, const Json& job) {
  Json json = run_fields("ceilings", job, record);
  write_field(json, "ceilings", record.ceilings);
  write_field(json, "results", record.results);
  write_field(json, "roofs", record.roofs);
  write_field(json, "ranking", record.ranking);
  write_field(json, "missing", record.missing);
  return to_text(json, 1) + "\n";
}

std::string document_of(const SpecRecord& record, const Json& job) {
  const Audit& first = record.claims.front();
  Json json;
  write_field(json, "traps", first.traps);
  write_field(json, "usable", first.usable);
  write_field(json, "claims", record.claims);
  write_field(json, "comparison", record.comparison);
  return document_with_kind("spec", job, std::move(json));
}

}  // namespace assay
