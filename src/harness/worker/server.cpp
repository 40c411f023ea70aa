#include "harness/worker/server.hpp"

#include "harness/plan/planner.hpp"
#include "harness/sample/peer_copies.hpp"

namespace assay {
namespace {

// At 450 GB/s this takes 0.6 ms, of which the host's own delays are about 2%.
constexpr std::size_t peer_copy_bytes = 256 << 20;

}  // namespace

Reply Server::answer(const Request& request) {
  Reply reply;
  // Loading a Python file may build an extension.
  heartbeat_->beat(python_ != nullptr && (request.run || request.selection || request.question)
                       ? Phase::compiling
                       : Phase::setting_up);
  try {
    if (request.run) {
      reply.rows =
          runner_->run(*request.run, library_->bodies_of(request.run->subject), request.settings);
    } else if (request.selection) {
      reply.plan = plan(*request.selection);
    } else if (request.question) {
      reply.allowed = answer_question(*request.question);
    } else if (request.survey) {
      reply.machine = survey(*request.survey);
    } else {
      open(request.device);
      reply.device = opened_.device->info();
      reply.no_gpu_reason = opened_.no_gpu_reason;
    }
  } catch (const Error& error) {
    reply.error = error.what();
    reply.verdict = error.verdict();
  } catch (const std::exception& exception) {
    // While a case runs, it is a kernel file's code that throws.
    const Error error =
        request.run ? Error(Verdict::check_failed, exception.what()) : error_from(exception);
    reply.error = error.what();
    reply.verdict = error.verdict();
  }
  return reply;
}

void Server::open(const std::optional<std::string>& name) {
  if (opened_.device && opened_.device->info().id == name) {
    opened_.device->wake();
    return;
  }
  runner_.reset();
  opened_ = {};
  opened_ = open_device(name);
  library_ = std::make_unique<Library>(opened_.device->info(), python_);
  runner_ = std::make_unique<CaseRunner>(*opened_.device, *heartbeat_);
  if (python_ != nullptr) {
    opened_.device->use_default_stream();
    python_->attach(*opened_.device);
  }
}

void Server::rest() const {
  if (opened_.device) {
    opened_.device->rest();
  }
}

Plan Server::plan(const Selection& selection) {
  Plan plan = make_plan(selection, *library_, opened_);
  for (const ProblemChoice& target : selection.targets) {
    if (!target.module || !target.module->is_python) {
      continue;
    }
    for (const std::string& path : {target.module->path, target.module->earlier_path}) {
      if (!path.empty()) {
        plan.python_code[path] = python_->code_of(path);
      }
    }
  }
  return plan;
}

std::vector<Point> Server::answer_question(const SpaceQuestion& question) {
  const Declaration declaration(question.subject.problem, library_->bodies_of(question.subject),
                                question.dims, opened_.device->info());
  if (const auto& python = declaration.python(); python && !question.subject.candidates.empty()) {
    python->compile_candidates();
  }
  const DeclaredVariant& variant = *declaration.find_variant(question.variant);
  const Space space(variant.space.value().parameters);
  std::vector<Point> allowed;
  std::ranges::copy_if(question.points, std::back_inserter(allowed), [&](Point point) {
    return is_allowed(variant, space.configuration(point));
  });
  return allowed;
}

Machine Server::survey(bool with_topology) {
  Machine machine;
  try {
    machine.devices = list_gpus();
  } catch (const Error& error) {
    return {{opened_.device->info()}, error.what()};
  }
  if (with_topology) {
    std::vector<std::unique_ptr<Device>> gpus;
    std::vector<Device*> pointers;
    for (const DeviceInfo& info : machine.devices) {
      heartbeat_->beat(Phase::setting_up);
      pointers.push_back(gpus.emplace_back(open_device(info.id).device).get());
    }
    machine.topology = measure_topology(pointers, peer_copy_bytes, *heartbeat_);
  }
  return machine;
}

}  // namespace assay
