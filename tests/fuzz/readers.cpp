// Any input must be read or refused. PANUM_READER chooses the reader.
#include <boost/algorithm/hex.hpp>
#include <cstdlib>
#include <fstream>

#include "engine/devices/tracker_line.hpp"
#include "engine/trial/feasibility.hpp"
#include "models/beast/network.hpp"
#include "models/external/protocol.hpp"
#include "models/v1/readout.hpp"
#include "paradigms/checks/slips.hpp"
#include "paradigms/experiment/uses.hpp"
#include "paradigms/procedures/schedule.hpp"
#include "paradigms/reader/experiment_file.hpp"
#include "sessions/analysis/outside_predictions.hpp"
#include "sessions/app/routes.hpp"
#include "sessions/benchmark/human_study.hpp"
#include "sessions/exchange/import_trials.hpp"
#include "sessions/exchange/recordings.hpp"
#include "sessions/simulate/simulant.hpp"
#include "sessions/sweep/sweep.hpp"
#include "stimuli/base/io/jpeg.hpp"
#include "stimuli/base/io/png.hpp"
#include "stimuli/base/io/toml_edit.hpp"
#include "stimuli/layers/layer_types.hpp"

namespace panum {
namespace {

// Any other exception ends the run.
template <class Refusal = InputError, class Read>
void attempt(Read read) {
  try {
    read();
  } catch (const Refusal&) {
    return;
  }
}

const Rig& any_rig() {
  static const Rig rig = parse_rig(*Asset::make("", std::string(embedded_rigs().front().bytes)), {});
  return rig;
}

std::filesystem::path saved(const ScratchFolder& folder, std::string_view name, std::string_view bytes) {
  std::filesystem::path file = folder.path() / name;
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

void read_experiment(const std::string& bytes) {
  static const Apparatus apparatus(any_rig(), 65);
  attempt([&] { parse_rig(*Asset::make("rig", bytes), {}); });
  attempt([&] {
    Experiment experiment = parse_experiment(*Asset::make("experiment", bytes), {}, apparatus.assets);
    refuse_slips_in_expressions(experiment);
    refuse_slips_in_trials(experiment);
    design_warnings(experiment);
    Schedule schedule(experiment, {});
    for (int i = 0; i < 3; ++i) {
      const auto scheduled = schedule.next();
      if (!scheduled) return;
      if (record_of(trial_of(scheduled->record), {}).id != scheduled->record.id) std::abort();
      examine(Renderer(scheduled->trial.shown, apparatus), scheduled->trial.tasks());
      schedule.record({.response = Response::from_text(scheduled->trial.answer_key.answer, false)});
    }
  });
}

// Every kind of edit, at the first places in the file.
void edit_toml(const std::string& text) {
  std::vector<TomlPath> places;
  const auto gather = [&](this const auto& self, const toml::node& node, const TomlPath& path) -> void {
    if (places.size() == 12) return;
    if (!path.empty()) places.push_back(path);
    const auto below = [&](TomlStep step) {
      TomlPath longer = path;
      longer.push_back(std::move(step));
      return longer;
    };
    if (const toml::table* table = node.as_table()) {
      for (const auto& [key, value] : *table) self(value, below(std::string(key.str())));
    }
    if (const toml::array* list = node.as_array()) {
      for (std::size_t i = 0; i < list->size(); ++i) self((*list)[i], below(i));
    }
  };
  attempt([&] { gather(parse_toml(text, "file"), {}); });
  for (const TomlPath& path : places) {
    for (const TomlEdit::Kind kind : {TomlEdit::set, TomlEdit::remove, TomlEdit::append, TomlEdit::move_up}) {
      attempt([&] { edited(text, {.kind = kind, .path = path, .literal = "{ a = 1 }"}, "file"); });
    }
  }
}

void read_mesh(const std::string& bytes) {
  const Apparatus apparatus(any_rig(), 65,
                            std::make_shared<Assets>([&](const std::string&) { return bytes; }));
  const Layer mesh =
      make_layer("surface", {{"shape", "mesh"}, {"mesh", "a.obj"}, {"width_cm", 1.0}, {"distance_cm", 50.0}});
  StereoImage images;
  attempt([&] { Renderer({0.5, 1, {{"mesh", 100, "", {mesh}}}}, apparatus).draw({0, 0}, images); });
}

void read_trials(const std::string& bytes) {
  const ScratchFolder folder;
  const std::filesystem::path table = saved(folder, "trials.csv", bytes);
  const ColumnMapping by_correct{.participant = "who", .correct = "hit", .rt = "rt", .x = "x"};
  const ColumnMapping by_response{.response = "key", .answer = "right", .x = "x", .by = {"who"}};
  for (const ColumnMapping& mapping : {by_correct, by_response}) {
    attempt([&] { import_trials(table, mapping, folder.path() / "a.db"); });
  }
  attempt([&] { OutsideModel::read(table); });
}

// A study with little to open, and these bytes in the place of each of its files in turn.
void read_study_files(const std::string& bytes) {
  for (const std::string_view replaced : {"study.toml", "distances.csv"}) {
    const ScratchFolder folder;
    for (const EmbeddedFile& file : embedded_studies()) {
      if (file.folder != "viguier2001") continue;
      saved(folder, file.file_name, file.file_name == replaced ? bytes : file.bytes);
    }
    attempt([&] { read_study(folder.path().string()); });
  }
}

void read_sweep(const std::string& bytes) {
  const ScratchFolder folder;
  saved(folder, "manifest.json", bytes);
  attempt([&] { Sweep(folder.path(), standard_models()); });
  attempt([&] { Sweep::plan(saved(folder, "s.toml", bytes), folder.path() / "plan", 2, standard_models()); });
}

// As a file that the design page opens, and as a request to change one. The app answers any error itself.
void read_in_app(const std::string& bytes) {
  const ScratchFolder scratch;
  const Folder folder(scratch.path());
  Routes routes(folder, standard_models());
  saved(scratch, "a.toml", bytes);
  saved(scratch, "b.toml", "");
  for (const char* path : {"api/folder", "api/document", "api/findings"}) {
    routes.answer(path, {.method = "GET", .query = {{"file", "a.toml"}}});
  }
  routes.answer("api/document", {.method = "POST", .body = bytes});
}

// As the address of a page, in a folder with one small experiment.
void read_address(const std::string& bytes) {
  static const ScratchFolder scratch;
  static const std::filesystem::path experiment = saved(
      scratch, "a.toml", "task.type = 'none'\nphase = [{ duration_ms = 50, layer = [{ type = 'cross' }] }]");
  static const Folder folder(scratch.path());
  static Routes routes(folder, standard_models());
  attempt<boost::algorithm::hex_decode_error>([&] {
    HttpRequest request = request_for(bytes);
    request.method = "GET";
    routes.answer(request.path, request);
  });
}

void read(std::string_view reader, const std::string& bytes) {
  if (reader == "experiment") read_experiment(bytes);
  if (reader == "edit") edit_toml(bytes);
  if (reader == "mesh") read_mesh(bytes);
  if (reader == "trials") read_trials(bytes);
  if (reader == "study") read_study_files(bytes);
  if (reader == "sweep") read_sweep(bytes);
  if (reader == "app") read_in_app(bytes);
  if (reader == "address") read_address(bytes);
  if (reader == "tracker") attempt<std::runtime_error>([&] { read_tracker_line(bytes, {}); });
  if (reader == "picture") {
    const auto file = Asset::make("picture", bytes);
    attempt([&] { is_jpeg(*file) ? decode_jpeg(*file) : decode_png(*file); });
  }
  if (reader == "table") {
    attempt([&] { Calibration(read_table(bytes, "table"), left_eye, {true, true, true}); });
  }
  if (reader == "asc") {
    static const ScratchFolder folder;
    const std::filesystem::path file = saved(folder, "recording", bytes);
    attempt([&] { read_asc(file).for_each_sample([](const GazeSample&) {}); });
    attempt([&] { read_pupil(file, file).for_each_sample([](const GazeSample&) {}); });
  }
  if (reader == "weights") {
    attempt([&] { readout_from_toml(bytes, "weights"); });
    attempt([&] { Network::from_bytes(bytes, "weights"); });
  }
  if (reader == "protocol") {
    attempt<std::runtime_error>([&] { parse_declaration(bytes); });
    attempt<std::runtime_error>([&] { parse_step(bytes); });
    attempt<std::runtime_error>([&] { parse_activity(bytes); });
    attempt<std::runtime_error>([&] { parse_reply(bytes); });
    attempt<std::runtime_error>([&] { parse_replies(bytes); });
  }
}

}  // namespace
}  // namespace panum

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  panum::read(std::getenv("PANUM_READER"), {data, size});
  panum::forget_inputs();
  return 0;
}
