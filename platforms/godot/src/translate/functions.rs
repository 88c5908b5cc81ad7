//! Functions and their statements.

use std::collections::HashMap;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Block, Expression, Function, GlobalVariable, Handle, Statement};

use super::types::Types;
use super::{DECORATION, Text, call, refuse, undecorated};

/// Writes one function.
pub struct Writer<'a> {
    pub types: &'a Types<'a>,
    pub module_info: &'a ModuleInfo,
    pub function: &'a Function,
    pub info: &'a FunctionInfo,
    /// Each expression so far: a variable, or text that reads nothing that can change.
    pub values: HashMap<Handle<Expression>, String>,
    /// What ends a turn of each loop that is open.
    loops: Vec<(&'a Block, Option<Handle<Expression>>)>,
    temporaries: usize,
    body: String,
}

fn is_imported(function: &Function) -> bool {
    (function.name.as_ref()).is_some_and(|name| name.contains(DECORATION))
}

fn function_name(function: &Function, index: usize) -> String {
    match is_imported(function) {
        true => format!("{}_f{index}", undecorated(&function.name)),
        false => undecorated(&function.name).to_owned(),
    }
}

impl<'a> Writer<'a> {
    pub fn new(
        types: &'a Types,
        module_info: &'a ModuleInfo,
        function: &'a Function,
        info: &'a FunctionInfo,
    ) -> Self {
        Self {
            types,
            module_info,
            function,
            info,
            values: HashMap::new(),
            loops: Vec::new(),
            temporaries: 0,
            body: String::new(),
        }
    }

    /// `index` is the function's in its module.
    pub fn write(mut self, index: usize) -> Text {
        let (function, types) = (self.function, self.types);
        let arguments = function.arguments.iter().enumerate();
        let mut parameters: Vec<_> = arguments
            .map(|(index, own)| format!("{} {}", types.name(own.ty), self.argument(index)))
            .collect();
        for global in self.private_globals(self.info) {
            let declaration = format!("{} {}", types.name(global.ty), undecorated(&global.name));
            match is_imported(function) {
                true => parameters.push(format!("inout {declaration}")),
                false => self.line(format!("{declaration} = {};", types.zero(global.ty)?)),
            }
        }
        for (handle, local) in function.local_variables.iter() {
            let value = match local.init {
                Some(value) => self.value(value)?,
                None => types.zero(local.ty)?,
            };
            let (ty, name) = (types.name(local.ty), self.local(handle));
            self.line(format!("{ty} {name} = {value};"));
        }
        self.block(&function.body)?;
        let result = (function.result.as_ref()).map_or("void".into(), |own| types.name(own.ty));
        let signature = call(&function_name(function, index), parameters);
        Ok(format!("{result} {signature} {{\n{}}}\n", self.body))
    }

    pub fn argument(&self, index: usize) -> String {
        let name = undecorated(&self.function.arguments[index].name);
        format!("{name}_a{index}")
    }

    pub fn local(&self, handle: Handle<naga::LocalVariable>) -> String {
        let name = undecorated(&self.function.local_variables[handle].name);
        format!("{name}_v{}", handle.index())
    }

    /// Those that a function or its callees use.
    fn private_globals(&self, info: &FunctionInfo) -> Vec<&'a GlobalVariable> {
        let globals = self.types.module.global_variables.iter();
        let used = globals.filter(|(handle, _)| !info[*handle].is_empty());
        used.map(|(_, global)| global)
            .filter(|global| global.space == AddressSpace::Private)
            .collect()
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.body.extend([line.as_ref(), "\n"]);
    }

    /// Evaluates an expression's text here and now.
    pub fn temporary(&mut self, handle: Handle<Expression>, text: String) -> String {
        self.temporaries += 1;
        let name = format!("t{}", self.temporaries);
        let ty = self.types.resolved_name(&self.info[handle].ty);
        self.line(format!("{ty} {name} = {text};"));
        self.values.insert(handle, name.clone());
        name
    }

    fn block(&mut self, block: &'a Block) -> Result<(), String> {
        block.iter().try_for_each(|own| self.statement(own))
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<(), String> {
        let last_line = match *statement {
            Statement::Emit(ref range) => return range.clone().try_for_each(|own| self.emit(own)),
            // Every variable has a name of its own, so none needs a scope.
            Statement::Block(ref block) => return self.block(block),
            Statement::If {
                condition,
                ref accept,
                ref reject,
            } => {
                let condition = self.value(condition)?;
                self.line(format!("if ({condition}) {{"));
                self.block(accept)?;
                if !reject.is_empty() {
                    self.line("} else {");
                    self.block(reject)?;
                }
                "}".into()
            }
            Statement::Loop {
                ref body,
                ref continuing,
                break_if,
            } => {
                self.line("while (true) {");
                self.loops.push((continuing, break_if));
                self.block(body)?;
                self.end_turn()?;
                self.loops.pop();
                "}".into()
            }
            Statement::Continue => self.end_turn().map(|()| "continue;".into())?,
            Statement::Break => "break;".into(),
            Statement::Return { value: None } => "return;".into(),
            Statement::Return { value: Some(value) } => format!("return {};", self.value(value)?),
            Statement::ControlBarrier(_) => "barrier();".into(),
            Statement::Store { pointer, value } => {
                let value = self.value(value)?;
                match self.place(pointer)? {
                    Some(place) => place.store(value) + ";",
                    None => format!("{} = {value};", self.value(pointer)?),
                }
            }
            Statement::Call {
                function,
                ref arguments,
                result,
            } => {
                let mut arguments = self.each_value(arguments)?;
                let globals = self.private_globals(&self.module_info[function]);
                arguments.extend(globals.iter().map(|own| undecorated(&own.name).to_owned()));
                let name = function_name(&self.types.module.functions[function], function.index());
                let text = call(&name, arguments);
                if let Some(result) = result {
                    self.temporary(result, text);
                    return Ok(());
                }
                text + ";"
            }
            _ => refuse(statement)?,
        };
        self.line(last_line);
        Ok(())
    }

    fn end_turn(&mut self) -> Result<(), String> {
        let &(continuing, break_if) = self.loops.last().ok_or("no loop is open")?;
        self.block(continuing)?;
        if let Some(condition) = break_if {
            let condition = self.value(condition)?;
            self.line(format!("if ({condition}) {{ break; }}"));
        }
        Ok(())
    }
}
