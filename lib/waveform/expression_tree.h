/* A parsed expression, and the names that it can use. */
#ifndef CS_LIB_WAVEFORM_EXPRESSION_TREE_H
#define CS_LIB_WAVEFORM_EXPRESSION_TREE_H

#include "lib/waveform/expression.h"

enum { CS_MAX_OPERANDS = 4, CS_MAX_NAME = 48 };

/* A parameter, function or operator; only one of the pointers is set. */
typedef struct {
    const char *name;
    double (*parameter)(const cs_template *);
    double (*unary)(double);
    double (*binary)(double, double);
} cs_expression_operation;

typedef enum {
    CS_NODE_NUMBER,
    CS_NODE_OPERATION,
    CS_NODE_CHOICE,   /* operands: if true, the condition, if false */
    CS_NODE_FREQUENCY /* operands: masses and spins */
} cs_node_kind;

struct cs_expression {
    cs_node_kind kind;
    double number;
    const cs_expression_operation *operation;
    char frequency_name[CS_MAX_NAME];
    const cs_expression *operands[CS_MAX_OPERANDS];
    int operand_count;
};

/* NULL if unknown. Operators go by their signs, and negation by "negative". */
const cs_expression_operation *cs_operation_named(const char *name);

#endif
