#include "sessions/store/database.hpp"

#include <sqlite3.h>

#include <fstream>

#include "sessions/store/schema.hpp"
#include "stimuli/base/error.hpp"
#include "stimuli/base/random.hpp"

namespace panum {

Database::Database(const std::filesystem::path& path) : Database(path, SQLite::OPEN_READONLY) {
  if (!has_tables()) refuse("{} holds no session yet", path.string());
}

Database::Database(const std::filesystem::path& path, int flags) : path_(path) {
  if (!std::filesystem::is_regular_file(path)) refuse("there is no database at {}", path.string());
  try {
    // Absolute, so that no name is taken for ":memory:" or a URI.
    const std::string name = std::filesystem::absolute(path).string();
    connection_ = std::make_unique<SQLite::Database>(name, flags, 5000);
    try {
      execute("PRAGMA schema_version");
    } catch (const SQLite::Exception& error) {
      // A writer was killed while it changed journal mode, and only a writable connection can roll that back.
      if (error.getExtendedErrorCode() != SQLITE_READONLY_ROLLBACK) throw;
      SQLite::Database(name, SQLite::OPEN_READWRITE, 5000).exec("PRAGMA schema_version");
    }
    if (!has_tables()) return;
    if (count("PRAGMA application_id") != application_id) refuse("{} is not a Panum database", path.string());
    if (const std::size_t found = count("PRAGMA user_version"); found > format_version) {
      refuse("{} has format version {}, from a newer Panum; this one reads up to {}", path.string(), found,
             format_version);
    }
  } catch (const SQLite::Exception& error) {
    if (error.getErrorCode() == SQLITE_NOTADB) refuse("{} is not a Panum database", path.string());
    fail("cannot open {}: {}", path.string(), error.what());
  }
}

bool Database::has_tables() const { return count("SELECT count(*) FROM sqlite_schema") > 0; }

bool is_database(const std::filesystem::path& path) {
  std::string start(15, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == "SQLite format 3";
}

void copy_database(const Database& source, const std::filesystem::path& target) {
  const std::string partial = std::filesystem::absolute(target).string() + "." + hex(fresh_seed()) + ".part";
  source.query("VACUUM INTO ?", partial).exec();
  std::filesystem::rename(partial, target);
}

}  // namespace panum
