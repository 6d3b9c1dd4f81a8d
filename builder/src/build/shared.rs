//! What the projects of one run have in common.

use anyhow::Result;
use rocpack_core::error::Refusal;
use rocpack_core::event::Observer;

use super::digest::Digest;
use super::slots::Slots;
use super::tools::Tools;
use super::{Request, Workspace};
use crate::manifest::Origin;

pub struct Shared<'a> {
    pub workspace: &'a Workspace,
    pub request: &'a Request,
    pub observer: &'a dyn Observer,
    pub slots: Slots,
    pub base: Option<Digest>,
    /// For each project that CMake builds.
    pub tools: Vec<Option<Tools>>,
}

impl<'a> Shared<'a> {
    pub fn new(workspace: &'a Workspace, request: &'a Request, observer: &'a dyn Observer) -> Result<Self> {
        let tools = workspace.projects.iter().map(|project| match project.origin {
            Origin::CMake(_) => Tools::find(&project.recipe).map(Some),
            Origin::Tree(_) => Ok(None),
        });
        Ok(Self {
            workspace,
            request,
            observer,
            tools: tools.collect::<Result<_, _>>().map_err(|missing| {
                Refusal::Usage(missing.into_iter().map(|(finding, _)| finding).collect())
            })?,
            slots: Slots::new(rayon::current_num_threads()),
            base: workspace.base.as_ref().map(super::Base::digest),
        })
    }
}
