// The only code that calls libclang. It is a module, so that the rest of Assay runs without it.
#include "port/syntax/tree.hpp"

#include <clang-c/Index.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <stdexcept>

namespace assay::port {
namespace {

constexpr int max_depth = 1000;

std::string take(CXString text) {
  const char* const characters = clang_getCString(text);
  std::string copy = characters != nullptr ? characters : "";
  clang_disposeString(text);
  return copy;
}

std::vector<CXCursor> children_of(CXCursor cursor) {
  std::vector<CXCursor> children;
  clang_visitChildren(
      cursor,
      [](CXCursor child, CXCursor, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(child);
        return CXChildVisit_Continue;
      },
      &children);
  return children;
}

bool is_code(CXCursor cursor) {
  return clang_isExpression(cursor.kind) != 0 || clang_isStatement(cursor.kind) != 0;
}

NodeKind kind_of(CXCursor cursor) {
  using enum NodeKind;
  static const std::map<CXCursorKind, NodeKind> kinds{
      {CXCursor_FunctionDecl, function},
      {CXCursor_FunctionTemplate, function},
      {CXCursor_CXXMethod, function},
      {CXCursor_Constructor, function},
      {CXCursor_Destructor, function},
      {CXCursor_ConversionFunction, function},
      {CXCursor_ParmDecl, parameter},
      {CXCursor_VarDecl, variable},
      {CXCursor_CompoundStmt, block},
      {CXCursor_DeclStmt, declaration},
      {CXCursor_IfStmt, branch},
      {CXCursor_SwitchStmt, selection},
      {CXCursor_ForStmt, loop},
      {CXCursor_CXXForRangeStmt, loop},
      {CXCursor_WhileStmt, loop},
      {CXCursor_DoStmt, loop},
      {CXCursor_ReturnStmt, returns},
      {CXCursor_BreakStmt, jump},
      {CXCursor_ContinueStmt, jump},
      {CXCursor_GotoStmt, jump},
      {CXCursor_NullStmt, empty},
      {CXCursor_CallExpr, call},
      {CXCursor_DeclRefExpr, reference},
      {CXCursor_MemberRefExpr, member},
      {CXCursor_ArraySubscriptExpr, subscript},
      {CXCursor_BinaryOperator, binary},
      {CXCursor_CompoundAssignOperator, assignment},
      {CXCursor_UnaryOperator, unary},
      {CXCursor_ConditionalOperator, choice},
      {CXCursor_CStyleCastExpr, cast},
      {CXCursor_CXXStaticCastExpr, cast},
      {CXCursor_CXXReinterpretCastExpr, cast},
      {CXCursor_CXXConstCastExpr, cast},
      {CXCursor_CXXFunctionalCastExpr, cast},
      {CXCursor_IntegerLiteral, literal},
      {CXCursor_FloatingLiteral, literal},
      {CXCursor_CXXBoolLiteralExpr, literal},
      {CXCursor_CXXNullPtrLiteralExpr, literal},
      {CXCursor_GNUNullExpr, literal},
  };
  const auto found = kinds.find(cursor.kind);
  return found != kinds.end() ? found->second : other;
}

std::int64_t bytes_of(CXType type) {
  const bool has_size = type.kind != CXType_Invalid && type.kind != CXType_Dependent &&
                        type.kind != CXType_Overload && type.kind != CXType_Unexposed &&
                        type.kind != CXType_Auto;
  return has_size ? std::max(clang_Type_getSizeOf(type), 0LL) : 0;
}

std::optional<std::int64_t> value_of(CXCursor cursor, CXType type) {
  if (clang_isExpression(cursor.kind) == 0 ||
      ((type.kind < CXType_Bool || type.kind > CXType_LongLong) && type.kind != CXType_Enum)) {
    return std::nullopt;
  }
  const std::unique_ptr<void, void (*)(CXEvalResult)> result(clang_Cursor_Evaluate(cursor),
                                                             clang_EvalResult_dispose);
  return result && clang_EvalResult_getKind(result.get()) == CXEval_Int
             ? std::optional(clang_EvalResult_getAsLongLong(result.get()))
             : std::nullopt;
}

// NOLINTBEGIN(misc-no-recursion): the depth has a limit.
class Reader {
 public:
  Reader(const ParseRequest& request, ParsedUnit& parsed) : root_(request.root), parsed_(parsed) {}

  void read_declarations(CXCursor scope) {
    for (const CXCursor cursor : children_of(scope)) {
      if (clang_isDeclaration(cursor.kind) == 0 ||
          place_of(clang_getCursorLocation(cursor), clang_getExpansionLocation).file.empty()) {
        continue;
      }
      if (const NodeKind kind = kind_of(cursor);
          kind == NodeKind::function || kind == NodeKind::variable) {
        parsed_.declarations.push_back(node_of(cursor, 0));
      } else {
        read_declarations(cursor);
      }
    }
  }

  void read_diagnostics(CXTranslationUnit unit) {
    for (unsigned index = 0; index < clang_getNumDiagnostics(unit); ++index) {
      const std::unique_ptr<void, void (*)(CXDiagnostic)> found(clang_getDiagnostic(unit, index),
                                                                clang_disposeDiagnostic);
      const std::string category = take(clang_getDiagnosticCategoryText(found.get()));
      Diagnostic diagnostic{
          place_of(clang_getDiagnosticLocation(found.get()), clang_getFileLocation),
          take(clang_getDiagnosticSpelling(found.get())),
          clang_getDiagnosticSeverity(found.get()) >= CXDiagnostic_Error,
          category.starts_with("Parse") || category.starts_with("Lexical")};
      CXDiagnosticSet notes = clang_getChildDiagnostics(found.get());
      for (unsigned note = 0; note < clang_getNumDiagnosticsInSet(notes); ++note) {
        diagnostic.text +=
            "\n" + take(clang_getDiagnosticSpelling(clang_getDiagnosticInSet(notes, note)));
      }
      parsed_.diagnostics.push_back(std::move(diagnostic));
    }
  }

  /// A header's guard skips it when it comes again, which must not count.
  void read_skipped_lines(CXTranslationUnit unit) {
    std::map<std::string, unsigned> entries;
    std::vector<CXFile> files;
    clang_getInclusions(
        unit,
        [](CXFile file, CXSourceLocation*, unsigned, CXClientData list) {
          static_cast<std::vector<CXFile>*>(list)->push_back(file);
        },
        &files);
    for (CXFile file : files) {
      ++entries[name_of(file)];
      parsed_.files.insert(name_of(file));
    }
    const std::unique_ptr<CXSourceRangeList, void (*)(CXSourceRangeList*)> ranges(
        clang_getAllSkippedRanges(unit), clang_disposeSourceRangeList);
    std::map<Place, unsigned> skips;
    for (unsigned index = 0; index < ranges->count; ++index) {
      Place place = place_of(clang_getRangeStart(ranges->ranges[index]), clang_getFileLocation);
      const unsigned last =
          place_of(clang_getRangeEnd(ranges->ranges[index]), clang_getFileLocation).line;
      for (++place.line; !place.file.empty() && place.line < last; ++place.line) {
        if (++skips[place] == entries[place.file]) {
          parsed_.skipped_lines.insert(place);
        }
      }
    }
  }

 private:
  using Locate = void(CXSourceLocation, CXFile*, unsigned*, unsigned*, unsigned*);

  /// From the root. Empty for a file that is not the user's.
  const std::string& name_of(CXFile file) {
    const auto [entry, is_new] = names_.try_emplace(file);
    if (is_new && file != nullptr) {
      const std::filesystem::path path =
          (root_ / take(clang_getFileName(file))).lexically_normal().lexically_relative(root_);
      entry->second = path.empty() || *path.begin() == ".." ? "" : path.string();
    }
    return entry->second;
  }

  Place place_of(CXSourceLocation location, Locate* locate) {
    CXFile file = nullptr;
    unsigned line = 0;
    locate(location, &file, &line, nullptr, nullptr);
    return {name_of(file), line};
  }

  static std::size_t offset_of(CXSourceLocation location) {
    unsigned offset = 0;
    clang_getFileLocation(location, nullptr, nullptr, nullptr, &offset);
    return offset;
  }

  std::string identity_of(CXCursor declared) {
    const CXSourceLocation location = clang_getCursorLocation(clang_getCanonicalCursor(declared));
    return place_of(location, clang_getFileLocation).file + "@" +
           std::to_string(offset_of(location)) + take(clang_getCursorSpelling(declared));
  }

  Node described(CXCursor cursor) {
    const CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    Node node{.kind = kind_of(cursor),
              .name = take(clang_getCursorSpelling(cursor)),
              .type = take(clang_getTypeSpelling(type)),
              .bytes = kind_of(cursor) == NodeKind::function ? 0 : bytes_of(type),
              .value = value_of(cursor, type),
              .place = place_of(clang_getCursorLocation(cursor), clang_getFileLocation),
              .spelled = place_of(clang_getCursorLocation(cursor), clang_getSpellingLocation),
              .begin = offset_of(clang_getRangeStart(extent)),
              .end = offset_of(clang_getRangeEnd(extent))};
    node.converted_bytes = node.bytes;
    if (clang_isDeclaration(cursor.kind) != 0) {
      node.declaration = identity_of(cursor);
    } else if (node.kind == NodeKind::reference || node.kind == NodeKind::member) {
      const CXCursor referenced = clang_getCursorReferenced(cursor);
      node.name = node.name.empty() ? take(clang_getCursorSpelling(referenced)) : node.name;
      node.declaration = clang_isDeclaration(referenced.kind) != 0 ? identity_of(referenced) : "";
    } else if (node.kind == NodeKind::binary || node.kind == NodeKind::assignment) {
      node.name =
          take(clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(cursor)));
      node.kind = node.name == "=" ? NodeKind::assignment : node.kind;
    } else if (node.kind == NodeKind::unary) {
      node.name =
          take(clang_getUnaryOperatorKindSpelling(clang_getCursorUnaryOperatorKind(cursor)));
    } else if (node.kind == NodeKind::loop) {
      node.name = cursor.kind == CXCursor_WhileStmt ? "while" : "for";
      node.name = cursor.kind == CXCursor_DoStmt ? "do" : node.name;
    } else if (cursor.kind == CXCursor_UnaryExpr) {
      node.name = "sizeof";
    }
    return node;
  }

  Node node_of(CXCursor cursor, int depth) {
    if (depth > max_depth) {
      throw std::length_error("an expression or a statement nests past the limit of " +
                              std::to_string(max_depth));
    }
    const std::vector<CXCursor> children = children_of(cursor);
    if ((cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_ParenExpr) &&
        children.size() == 1 && is_code(children.front())) {
      Node inner = node_of(children.front(), depth + 1);
      inner.converted_bytes = bytes_of(clang_getCanonicalType(clang_getCursorType(cursor)));
      return inner;
    }
    Node node = described(cursor);
    for (const CXCursor child : children) {
      const std::string mark =
          child.kind == CXCursor_AnnotateAttr ? take(clang_getCursorSpelling(child)) : "";
      node.is_kernel |= child.kind == CXCursor_CUDAGlobalAttr;
      node.is_device |= mark == "device";
      node.is_shared |= mark == "shared";
      const bool is_held =
          kind_of(child) == NodeKind::variable || kind_of(child) == NodeKind::parameter;
      // A variable's other expressions are its bounds.
      const bool is_bound =
          node.kind == NodeKind::variable &&
          clang_equalCursors(child, clang_Cursor_getVarDeclInitializer(cursor)) == 0 &&
          !is_initialiser(child, cursor);
      if ((is_code(child) || is_held) && !is_bound && node.kind != NodeKind::parameter) {
        node.children.push_back(node_of(child, depth + 1));
      }
    }
    if (node.kind == NodeKind::call || is_unresolved_call(node, cursor)) {
      shape_call(node, cursor);
    }
    return node;
  }

  static bool is_initialiser(CXCursor child, CXCursor variable) {
    const CXCursor initialiser = clang_Cursor_getVarDeclInitializer(variable);
    return clang_Cursor_isNull(initialiser) == 0 &&
           clang_equalRanges(clang_getCursorExtent(child), clang_getCursorExtent(initialiser)) != 0;
  }

  /// What clang keeps of a call that it has found fault with.
  static bool is_unresolved_call(const Node& node, CXCursor cursor) {
    return cursor.kind == CXCursor_UnexposedExpr && node[0].kind == NodeKind::reference &&
           node[0].declaration.empty();
  }

  static void shape_call(Node& call, CXCursor cursor) {
    call.kind = NodeKind::call;
    std::erase_if(call.children, [](const Node& child) { return child.end == 0; });
    if (call.children.empty() || clang_getCursorReferenced(cursor).kind == CXCursor_Constructor ||
        call.name.starts_with("operator")) {
      return;
    }
    const bool is_conversion = call.name.empty() && call[0].kind != NodeKind::reference &&
                               call[0].kind != NodeKind::member;
    if (is_conversion) {
      return;
    }
    call.name = call[0].name;
    call.is_method_call = call[0].kind == NodeKind::member;
    if (!call.is_method_call) {
      call.children.erase(call.children.begin());
    }
    if (call[0].kind == NodeKind::call && call[0].name.ends_with("PushCallConfiguration")) {
      call.kind = NodeKind::launch;
    }
  }

  std::filesystem::path root_;
  ParsedUnit& parsed_;
  std::map<CXFile, std::string> names_;
};
// NOLINTEND(misc-no-recursion)

void parse(const ParseRequest& request, ParsedUnit& parsed) {
  const std::unique_ptr<void, void (*)(CXIndex)> index(clang_createIndex(0, 0), clang_disposeIndex);
  std::vector<const char*> arguments;
  arguments.reserve(request.flags.size());
  for (const std::string& flag : request.flags) {
    arguments.push_back(flag.c_str());
  }
  const std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit(
      clang_parseTranslationUnit(
          index.get(), (request.root + "/" + request.file).c_str(), arguments.data(),
          static_cast<int>(arguments.size()), nullptr, 0,
          CXTranslationUnit_KeepGoing | CXTranslationUnit_DetailedPreprocessingRecord),
      clang_disposeTranslationUnit);
  if (!unit) {
    throw std::runtime_error("libclang could not read it");
  }
  Reader reader(request, parsed);
  reader.read_diagnostics(unit.get());
  reader.read_skipped_lines(unit.get());
  reader.read_declarations(clang_getTranslationUnitCursor(unit.get()));
}

}  // namespace
}  // namespace assay::port

extern "C" __attribute__((visibility("default"))) void assay_parse(
    const assay::port::ParseRequest* request, assay::port::ParsedUnit* parsed) {
  try {
    assay::port::parse(*request, *parsed);
  } catch (const std::exception& error) {
    parsed->failure = error.what();
  }
}
