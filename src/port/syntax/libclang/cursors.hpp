// libclang's C interface in C++ terms. A cursor is libclang's handle to a node of clang's tree.
#pragma once

#include "port/syntax/tree.hpp"

#include <clang-c/Index.h>

#include <algorithm>
#include <map>
#include <memory>
#include <type_traits>

namespace assay::port::libclang {

/// Owns one of libclang's handles, given the function that disposes of it.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)>;

/// Copies a string of libclang's, and disposes of it.
inline std::string take(CXString text) {
  const char* const characters = clang_getCString(text);
  std::string copy = characters != nullptr ? characters : "";
  clang_disposeString(text);
  return copy;
}

inline std::string spelling_of(CXCursor cursor) { return take(clang_getCursorSpelling(cursor)); }

/// With typedefs resolved.
inline CXType type_of(CXCursor cursor) {
  return clang_getCanonicalType(clang_getCursorType(cursor));
}

inline bool is_declaration(CXCursor cursor) { return clang_isDeclaration(cursor.kind) != 0; }
inline bool is_expression(CXCursor cursor) { return clang_isExpression(cursor.kind) != 0; }

/// As opposed to a declaration, an attribute or the name of a type.
inline bool is_expression_or_statement(CXCursor cursor) {
  return is_expression(cursor) || clang_isStatement(cursor.kind) != 0;
}

inline std::vector<CXCursor> children_of(CXCursor cursor) {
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

/// A file is listed once for each time that it is included.
inline std::vector<CXFile> inclusions_of(CXTranslationUnit unit) {
  std::vector<CXFile> files;
  clang_getInclusions(
      unit,
      [](CXFile file, CXSourceLocation*, unsigned, CXClientData list) {
        static_cast<std::vector<CXFile>*>(list)->push_back(file);
      },
      &files);
  return files;
}

inline std::size_t offset_of(CXSourceLocation location) {
  unsigned offset = 0;
  clang_getFileLocation(location, nullptr, nullptr, nullptr, &offset);
  return offset;
}

inline NodeKind kind_of(CXCursor cursor) {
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

/// Zero for a type whose size clang does not know.
inline std::int64_t bytes_of(CXType type) {
  switch (type.kind) {
    case CXType_Invalid:
    case CXType_Dependent:
    case CXType_Overload:
    case CXType_Unexposed:
    case CXType_Auto: return 0;
    default: return std::max(clang_Type_getSizeOf(type), 0LL);  // Errors are negative sizes.
  }
}

inline std::optional<std::int64_t> integer_value_of(CXCursor cursor) {
  const CXTypeKind type = type_of(cursor).kind;
  const bool is_integer = (type >= CXType_Bool && type <= CXType_LongLong) || type == CXType_Enum;
  if (!is_expression(cursor) || !is_integer) {
    return std::nullopt;
  }
  const Owned<CXEvalResult> result(clang_Cursor_Evaluate(cursor), clang_EvalResult_dispose);
  if (!result || clang_EvalResult_getKind(result.get()) != CXEval_Int) {
    return std::nullopt;
  }
  return clang_EvalResult_getAsLongLong(result.get());
}

/// A variable's other children that are expressions are the bounds of an array.
inline bool is_initialiser_of(CXCursor variable, CXCursor child) {
  const CXCursor initialiser = clang_Cursor_getVarDeclInitializer(variable);
  if (clang_equalCursors(child, initialiser) != 0) {
    return true;
  }
  // Two cursors for one expression may compare unequal, so their extents are compared too.
  return clang_Cursor_isNull(initialiser) == 0 &&
         clang_equalRanges(clang_getCursorExtent(child), clang_getCursorExtent(initialiser)) != 0;
}

}  // namespace assay::port::libclang
