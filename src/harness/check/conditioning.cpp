#include "harness/check/conditioning.hpp"

#include "base/error.hpp"
#include "device/formats.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

constexpr std::size_t usual_nudges = 8;
constexpr std::size_t nudges_of_a_slow_reference = 2;
constexpr double slow_host_operations = 1 << 24;
constexpr std::size_t pooled_elements = 32;

// At this weight, the product of two inputs is as sensitive as it is large.
constexpr double sensitivity_weight = 0.7;

// In roundoffs. A half moves to its neighbour, and a wider type far enough for the reference's own
// rounding not to matter.
constexpr double narrow_step = 2;
constexpr double wide_step = 16;

constexpr double rigs_for_a_probe = 1.5;

std::vector<Part> input_parts(const Declaration& declaration) {
  std::vector<Part> parts;
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    if (buffer.is_read()) {
      std::ranges::copy(buffer.parts(), std::back_inserter(parts));
    }
  }
  return parts;
}

double step_for(const std::vector<Part>& inputs) {
  double step = 0;
  for (const Part& part : inputs) {
    step = std::max(
        step, format_of(part.type).roundoff * (size_of(part.type) == 2 ? narrow_step : wide_step));
  }
  return step;
}

/// A second workspace and reference, whose inputs may be changed.
class Probe {
 public:
  explicit Probe(Rig& rig) : rig_(rig), workspace_(rig.copy_workspace()) { workspace_.bind(); }
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe() { rig_.workspace().bind(); }

  void restore() { workspace_.mirror(rig_.workspace()); }

  void nudge(const Part& part, const Nudge& how) {
    rig_.device().nudge(part.in(workspace_.input_of(*part.buffer).data), how);
  }

  /// False if the reference does not take these inputs.
  bool compute(Reference& reference) {
    workspace_.adopt_inputs();
    try {
      rig_.compute(reference, workspace_);
    } catch (const std::exception&) {
      rig_.device().synchronize();  // It throws if the device is broken.
      return false;
    }
    return true;
  }

 private:
  Rig& rig_;
  Workspace workspace_;
};

std::size_t count_nudges(Rig& rig) {
  const Work work = rig.declaration().total_work();
  const bool is_on_host = rig.reference().uses(ReferenceKind::host) ||
                          (rig.declaration().python() && !rig.device().info().is_gpu());
  const bool is_slow =
      is_on_host && std::max({work.flops / 16, work.items, work.bytes / 4}) > slow_host_operations;
  return is_slow ? nudges_of_a_slow_reference : usual_nudges;
}

std::vector<Nudge> nudges_for(Rig& rig, double step, bool breaks_ties) {
  // A step in an integer output lies on one side of its input, so each nudge is mirrored too.
  const bool has_steps = std::ranges::any_of(
      rig.reference().outputs(),
      [](const Expected& expected) { return !is_floating(expected.part.type); });
  std::vector<Nudge> nudges;
  Random seeds(~rig.draw().seed);
  for (std::size_t count = count_nudges(rig); count > 0; --count) {
    const std::uint64_t seed = seeds.bits();
    // A kernel may rank values after adding something larger to them, as a softmax does. Values
    // that differ by less than a rounding of that sum are then tied.
    Nudge nudge{
        .step = step, .seed = seed, .breaks_ties = breaks_ties, .moves_small_values = has_steps};
    nudges.push_back(nudge);
    if (has_steps) {
      nudge.step = -step;
      nudges.push_back(nudge);
    }
  }
  return nudges;
}

/// Equal integers are ties too. Floating-point outputs would take a whole step for a rounding.
std::vector<Part> parts_to_nudge(const Declaration& declaration, bool breaks_ties) {
  std::vector<Part> parts = input_parts(declaration);
  const bool moves_integers = breaks_ties && !has_floating_output(declaration);
  std::erase_if(parts, [&](const Part& part) {
    // FP8 and FP4 inputs are exact: no kernel rounds them again.
    return is_floating(part.type) ? is_quantised_float(part.type)
                                  : !moves_integers || part.buffer->is_supplied();
  });
  return parts;
}

void apply_nudge(Probe& probe, const std::vector<Part>& inputs, Nudge nudge) {
  probe.restore();
  for (const Part& part : inputs) {
    const Interval domain = domain_of(part);
    nudge.lowest = domain.low;
    nudge.highest = domain.high;
    // Keys of a wide range move further than 1, so that any of a long run of equals may come first.
    const Interval usual = usual_range(part);
    nudge.whole_step = std::clamp((usual.high - usual.low) * 0x1p-16, 1.0, 1024.0);
    if (nudge.breaks_ties) {
      const double working_step =
          wide_step *
          format_of(part.type == ElementType::f64 ? part.type : ElementType::f32).roundoff;
      nudge.least_change = working_step * std::min(1.0, std::max(domain.high, -domain.low));
    }
    nudge.keeps_whole_numbers = part.buffer->is_supplied();
    nudge.seed += nudge.breaks_ties ? 1 : 0;  // Equal values of two inputs are a tie as well.
    probe.nudge(part, nudge);
  }
}

/// A floating-point output gets its movement for each unit of relative change in the inputs. An
/// integer gets a distance that no nudge has moved it past.
Pooling pooling_for(const Expected& expected, const Allocation& squares, double step,
                    std::size_t nudges) {
  auto* const values = reinterpret_cast<double*>(squares.get());
  if (!is_floating(expected.part.type)) {
    return {values, expected.size(), 1, 1, expected.unit};
  }
  return {values, expected.size(), pooled_elements,
          sensitivity_weight / (step * std::sqrt(static_cast<double>(nudges))), expected.unit};
}

}  // namespace

void measure_conditioning(Rig& rig, Allowance allowance) {
  const bool breaks_ties = allowance == Allowance::lenient;
  const auto sensitivity = breaks_ties ? &Expected::sensitivity_among_ties : &Expected::sensitivity;
  std::vector<Expected>& outputs = rig.reference().outputs();
  const std::vector<Part> inputs = parts_to_nudge(rig.declaration(), breaks_ties);
  const double step = step_for(inputs);
  if (outputs.empty() || outputs.front().*sensitivity || inputs.empty() ||
      !rig.has_room_for(rigs_for_a_probe)) {
    return;
  }

  Device& device = rig.device();
  std::vector<Allocation> squares;
  for (const Expected& expected : outputs) {
    const std::size_t bytes = expected.size() * sizeof(double);
    device.set({squares.emplace_back(device.allocate(bytes)).get(), bytes}, 0);
  }
  Probe probe(rig);
  Reference moved(device, rig.declaration());
  const std::vector<Nudge> nudges = nudges_for(rig, step, breaks_ties);
  for (const Nudge& nudge : nudges) {
    apply_nudge(probe, inputs, nudge);
    if (!probe.compute(moved)) {
      return;
    }
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      device.add_movement(outputs[index].wide_array(),
                          {moved.outputs()[index].values.get(), outputs[index].unit,
                           reinterpret_cast<double*>(squares[index].get())});
    }
  }
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    device.pool(pooling_for(outputs[index], squares[index], step, nudges.size()));
    outputs[index].*sensitivity = std::move(squares[index]);
  }
  device.synchronize();
}

std::unique_ptr<Reference> reference_without_tails(Rig& rig) {
  // A loop that leaves out its remainder loses up to a wave's worth of a long row.
  constexpr std::size_t longest_tail = 32;
  constexpr std::size_t columns_for_each_dropped = 64;
  std::vector<Part> inputs = input_parts(rig.declaration());
  std::erase_if(inputs, [&](const Part& part) {
    const Interval domain = domain_of(part);
    return !is_main_data(part, rig.declaration()) || domain.low > 0 || domain.high <= 0;
  });
  if (inputs.empty() || !rig.has_room_for(rigs_for_a_probe)) {
    return nullptr;
  }
  Probe probe(rig);
  for (const Part& part : inputs) {
    const std::size_t length = part.spec().rank > 1 || rig.declaration().dims().size() > 1
                                   ? row_length_of(*part.buffer, rig.declaration())
                                   : part.spec().size;
    probe.nudge(part, {.row_length = length,
                       .dropped_columns = std::clamp<std::size_t>(length / columns_for_each_dropped,
                                                                  1, longest_tail)});
  }
  auto reference = std::make_unique<Reference>(rig.device(), rig.declaration());
  return probe.compute(*reference) ? std::move(reference) : nullptr;
}

}  // namespace assay
