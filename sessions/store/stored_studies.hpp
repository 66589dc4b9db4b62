#pragma once

#include "sessions/core/study.hpp"
#include "sessions/store/database.hpp"

namespace panum {

/// Reads each distinct design and study in a file once.
class StoredStudies {
 public:
  explicit StoredStudies(const Database& database) : database_(database) {}

  /// It needs no experiment file, unless the database is of format 1.
  std::shared_ptr<const Design> design_of(const Session& session);
  /// For showing its trials again, to a person or a model.
  Study of(const Session& session);

 private:
  const Database& database_;
  std::map<std::string, std::shared_ptr<const Design>> designs_;
  std::map<std::string, Study> studies_;
};

}  // namespace panum
