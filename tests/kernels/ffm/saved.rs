//! A model's file, as the safetensors crate reads and writes it.

use std::collections::{BTreeMap, HashMap};

use bytemuck::{Pod, pod_collect_to_vec};
use safetensors::SafeTensors;
use safetensors::tensor::TensorView;

use crate::common::vectors::Recorded;

pub struct Saved {
    pub metadata: HashMap<String, String>,
    pub tensors: BTreeMap<String, Recorded>,
}

impl Saved {
    pub fn parse(file: &[u8]) -> Self {
        let metadata = SafeTensors::read_metadata(file).unwrap().1.metadata().clone().unwrap();
        let tensors = SafeTensors::deserialize(file).unwrap().tensors().into_iter();
        let tensors = tensors.map(|(name, it)| {
            (
                name,
                Recorded { dtype: it.dtype(), shape: it.shape().into(), bytes: it.data().into() },
            )
        });
        Self { metadata, tensors: tensors.collect() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let views = self.tensors.iter().map(|(name, Recorded { dtype, shape, bytes })| {
            (name, TensorView::new(*dtype, shape.clone(), bytes).unwrap())
        });
        safetensors::serialize(views, Some(self.metadata.clone())).unwrap()
    }

    pub fn array<T: Pod>(&self, name: &str) -> Vec<T> {
        pod_collect_to_vec(&self.tensors[name].bytes)
    }

    pub fn tensor(&mut self, name: &str) -> &mut Recorded {
        self.tensors.get_mut(name).unwrap()
    }

    pub fn set(&mut self, key: &str, text: &str) {
        self.metadata.insert(key.into(), text.into());
    }
}
